// kit: stack
//! A guard kills a whole process group.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

use std::time::Duration;

use tokio::process::Command;
use tokio::time::timeout;

// ANCHOR: shown
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

struct KillGroup(Pid);

impl Drop for KillGroup {
    fn drop(&mut self) {
        // An error means that the group has gone already.
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

async fn convert(mut script: Command) {
    let mut child = script.process_group(0).spawn().unwrap();
    let _group = KillGroup(Pid::from_raw(child.id().unwrap() as i32));
    let result = timeout(Duration::from_secs(5), child.wait()).await;
    println!("{result:?}");
}
// ANCHOR_END: shown

// ANCHOR: ask
async fn convert_with_grace(mut script: Command) {
    let mut child = script.process_group(0).spawn().unwrap();
    let group = KillGroup(Pid::from_raw(child.id().unwrap() as i32));
    let result = timeout(Duration::from_secs(5), child.wait()).await;
    println!("{result:?}");
    if result.is_err() {
        println!("asking the group to stop");
        let _ = killpg(group.0, Signal::SIGTERM); // step 1
        let _ = timeout(Duration::from_secs(2), child.wait()).await; // step 2
    }
    drop(group); // step 3
}
// ANCHOR_END: ask

fn main() {
    println!("With convert:");
    stack_kit::script::watch(convert);
    println!("With convert_with_grace:");
    stack_kit::script::watch(convert_with_grace);
}
