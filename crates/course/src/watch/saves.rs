//! Notices which answers were saved.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher};

use super::state::Event;
use crate::answer_file;
use crate::catalogue::Course;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The text is part of it because a mounted folder may keep times only to the second.
type Version = (Option<SystemTime>, Option<String>);

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// The system's events only say when to look. So it does not matter how an editor saves, and the
/// several events of one save need no delay to merge them.
pub fn watch(course: &Course, poll: bool, events: Sender<Event>) -> Result<()> {
    let (nudge, nudges) = mpsc::channel();
    let watcher = (!poll).then(|| listen(course.root.join("exercises"), nudge));
    let watcher =
        (watcher.transpose()).context("cannot watch exercises/; try `cargo course --poll`")?;

    let root = course.root.clone();
    let files = Vec::from_iter(course.exercises.iter().map(|exercise| exercise.file()));
    let look = move || -> Vec<Version> {
        let version = |file: &String| {
            let path = root.join(file);
            (modified(&path), answer_file::text(&path))
        };
        files.iter().map(version).collect()
    };
    let mut seen = look();
    thread::spawn(move || {
        loop {
            match watcher {
                Some(_) if nudges.recv().is_err() => return,
                Some(_) => nudges.try_iter().for_each(drop),
                None => thread::sleep(POLL_INTERVAL),
            }
            let now = look();
            let saved = Vec::from_iter((0..now.len()).filter(|&at| now[at] != seen[at]));
            seen = now;
            if !saved.is_empty() && events.send(Event::Saved(saved)).is_err() {
                return;
            }
        }
    });
    Ok(())
}

fn listen(folder: PathBuf, nudge: Sender<()>) -> notify::Result<impl Watcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Looking is itself an access. An error may stand for lost events, so it counts.
        let is_read = matches!(
            event.map(|event| event.kind),
            Ok(EventKind::Access(access)) if access != AccessKind::Close(AccessMode::Write)
        );
        if !is_read {
            let _ = nudge.send(());
        }
    })?;
    watcher.watch(&folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}
