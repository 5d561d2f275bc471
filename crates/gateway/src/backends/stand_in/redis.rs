//! Redis's counters: one reply for each command, in order, whether or not anybody reads it.

use std::collections::HashMap;
use std::io::Write;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::Result;
use axum::serve::Listener;
use redis::{Parser, from_redis_value};
use tokio::net::TcpListener;

type Counters = Mutex<HashMap<String, u64>>;

pub async fn serve(mut listener: TcpListener) {
    let counters = Arc::new(Counters::default());
    loop {
        let (socket, _) = Listener::accept(&mut listener).await;
        let counters = counters.clone();
        // The driver's public parser blocks, and a service opens only one connection.
        thread::spawn(move || converse(socket.into_std()?, &counters));
    }
}

/// Ends with an error when the client hangs up.
fn converse(mut socket: TcpStream, counters: &Counters) -> Result<()> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    let mut parser = Parser::new();
    loop {
        let command: Vec<String> = from_redis_value(parser.parse_value(&socket)?)?;
        socket.write_all(reply(&command, counters).as_bytes())?;
    }
}

fn reply(command: &[String], counters: &Counters) -> String {
    let mut counters = counters.lock().expect("nothing panics under this lock");
    match Vec::from_iter(command.iter().map(String::as_str))[..] {
        ["GET", key] => match counters.get(key).map(u64::to_string) {
            Some(count) => format!("${}\r\n{count}\r\n", count.len()),
            None => "$-1\r\n".to_owned(),
        },
        ["INCRBY", key, "1"] => {
            let count = counters.entry(key.to_owned()).or_default();
            *count += 1;
            format!(":{count}\r\n")
        }
        _ => "-ERR unknown command\r\n".to_owned(),
    }
}
