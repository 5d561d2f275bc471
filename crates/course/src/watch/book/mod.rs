//! Builds the live book and serves it, from a folder that no other loop uses.

mod mdbook;
mod server;

use std::convert::Infallible;
use std::fs::{self, File, TryLockError};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::state::{Book, Event};
use mdbook::MdBook;

/// Not under `target/`, so that the pages outlast `cargo clean`.
const FOLDER: &str = ".course/live";

/// Returns where to put `live.json`. The thread is never joined: what it runs is in a process
/// group, and so ends with this process.
pub fn start(root: &Path, port: u16, events: Sender<Event>) -> watch::Sender<String> {
    let (publish, live_json) = watch::channel(String::new());
    let root = root.to_owned();
    thread::spawn(move || {
        let report = |book| _ = events.send(Event::Book(book));
        let Err(error) = run(&root, port, live_json, report);
        report(Book::Failed(format!("{error:#}")));
    });
    publish
}

fn run(
    root: &Path,
    wanted: u16,
    live_json: watch::Receiver<String>,
    report: impl Fn(Book),
) -> Result<Infallible> {
    let (folder, _lock) = free_folder(root).with_context(|| format!("cannot write in {FOLDER}"))?;
    let (pages, log) = (
        root.join(&folder).join("book"),
        format!("{folder}/mdbook.log"),
    );
    let mdbook = MdBook {
        root,
        log: File::create(root.join(&log)).with_context(|| format!("cannot write {log}"))?,
    };
    let build = || {
        let program = mdbook.find_or_install(|| report(Book::Installing))?;
        mdbook.build(&program, &pages)
    };
    build().map_err(|error| anyhow::anyhow!("{error:#}: see {log}"))?;

    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = bind(wanted).or_else(|_| bind(0)).context("no free port")?;
    let port = listener.local_addr()?.port();
    let taken = Some(wanted).filter(|wanted| ![0, port].contains(wanted));
    report(Book::Serving { port, taken });
    server::serve(listener, &pages, live_json)
}

/// The first numbered folder that no running loop holds. The system releases the lock however a
/// loop ends, so folders are reused and never pile up.
fn free_folder(root: &Path) -> Result<(String, File)> {
    let mut number = 0;
    loop {
        number += 1;
        let folder = format!("{FOLDER}/{number}");
        fs::create_dir_all(root.join(&folder))?;
        let lock = File::create(root.join(&folder).join("lock"))?;
        match lock.try_lock() {
            Ok(()) => return Ok((folder, lock)),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}
