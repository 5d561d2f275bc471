//! A Redis client whose calls may be dropped.

use tokio::sync::{mpsc, oneshot};

use crate::redis::Redis;

// ANCHOR: shown
type Call = (&'static str, oneshot::Sender<String>);

pub struct Client(mpsc::Sender<Call>);

impl Client {
    pub fn new(mut redis: Redis) -> Self {
        let (calls, mut queue) = mpsc::channel::<Call>(64);
        tokio::spawn(async move {
            while let Some((command, reply_to)) = queue.recv().await {
                redis.send(command).await;
                // If the caller has gone, its reply is thrown away here.
                let _ = reply_to.send(redis.read_reply().await);
            }
        });
        Client(calls)
    }

    pub async fn call(&self, command: &'static str) -> String {
        let (reply_to, reply) = oneshot::channel();
        self.0.send((command, reply_to)).await.unwrap();
        reply.await.unwrap()
    }
}
// ANCHOR_END: shown
