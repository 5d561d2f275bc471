//! Builds, counts and drops a long chain. It does so in a second process, and reports its fate.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, thread};

#[derive(Default)]
struct Folder {
    children: Mutex<HashMap<u32, Arc<Folder>>>,
}

// ANCHOR: shown
/// Puts `depth` folders one inside another, and returns the outermost.
fn nested(depth: u32) -> Arc<Folder> {
    let mut top = Arc::new(Folder::default());
    for id in 1..depth {
        let outer = Arc::new(Folder::default());
        outer.children.lock().unwrap().insert(id, top);
        top = outer;
    }
    top
}

fn job() {
    let top = nested(100_000);
    println!("built");

    assert_eq!(count(&top), 100_000); // Counts the folders, in a loop.
    println!("counted");

    drop(top);
    println!("dropped");
}
// ANCHOR_END: shown

fn count(top: &Arc<Folder>) -> u32 {
    let mut total = 0;
    let mut to_visit = vec![top.clone()];
    while let Some(folder) = to_visit.pop() {
        total += 1;
        to_visit.extend(folder.children.lock().unwrap().values().cloned());
    }
    total
}

fn main() {
    if env::args().len() > 1 {
        let worker = thread::Builder::new().stack_size(2 << 20).spawn(job);
        return worker.unwrap().join().unwrap();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    let run = command.arg("job").output().unwrap();
    let printed = String::from_utf8_lossy(&run.stdout);
    let last = printed.lines().last().unwrap_or("nothing");
    match String::from_utf8_lossy(&run.stderr).contains("overflowed its stack") {
        true => println!("{last}, then a stack overflow"),
        false => println!("{last}, then {}", run.status),
    }
}
