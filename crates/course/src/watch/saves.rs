//! Reads the answers, and says which were saved. Nothing else in the loop reads them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use grading::answer::{Answer, Flaw};
use grading::catalogue::Course;
use grading::files;
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::state::Event;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// A watch follows the folder that it was put on, so a folder that has been replaced sends nothing.
const INTERVAL_BESIDE_EVENTS: Duration = Duration::from_secs(1);
/// How long a file may be missing or empty while an editor is still writing it.
const HALF_SAVED: Duration = Duration::from_millis(100);

/// The time is part of it because saving the same text again asks for another verdict.
type Version = (Option<SystemTime>, Answer);

/// Returns the answers as they are now, and sends each later change.
///
/// The system's events only say when to look. So it does not matter how an editor saves, and the
/// several events of one save need no delay to merge them.
pub fn watch(course: &Course, poll: bool, events: Sender<Event>) -> Result<Vec<Answer>> {
    let paths = Vec::from_iter(
        course
            .exercises
            .iter()
            .map(|it| course.root.join(it.file())),
    );
    let (nudge, nudges) = mpsc::channel();
    let watcher = (!poll).then(|| listen(&paths, nudge.clone())).transpose();
    let mut watcher = watcher.context("cannot watch exercises/; try `cargo course --poll`")?;
    let interval = if poll {
        POLL_INTERVAL
    } else {
        INTERVAL_BESIDE_EVENTS
    };

    let mut seen = look(&paths);
    let answers = Vec::from_iter(seen.iter().map(|(_, answer)| answer.clone()));
    thread::spawn(move || {
        let mut is_half_saved = false;
        loop {
            let patience = if is_half_saved { HALF_SAVED } else { interval };
            let is_nudged = nudges.recv_timeout(patience).is_ok();
            nudges.try_iter().for_each(drop);
            let now = look(&paths);
            let changed = (0..now.len()).filter(|&at| now[at] != seen[at]);
            let saved = Vec::from_iter(changed.map(|at| (at, now[at].1.clone())));
            let is_gap =
                |(_, it): &(_, _)| matches!(it, Answer::Unfit(Flaw::Missing | Flaw::Empty));
            is_half_saved = (is_nudged || !is_half_saved) && saved.iter().any(is_gap);
            if saved.is_empty() || is_half_saved {
                continue;
            }
            if !is_nudged
                && let Some(deaf) = &mut watcher
                && let Ok(new) = listen(&paths, nudge.clone())
            {
                *deaf = new;
            }
            seen = now;
            if events.send(Event::Saved(saved)).is_err() {
                return;
            }
        }
    });
    Ok(answers)
}

fn look(paths: &[PathBuf]) -> Vec<Version> {
    let version = |path: &PathBuf| (files::modified(path), Answer::read(path));
    paths.iter().map(version).collect()
}

fn listen(paths: &[PathBuf], nudge: Sender<()>) -> notify::Result<RecommendedWatcher> {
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
    // Behind a symbolic link, a save happens in another folder than the link's.
    let places = paths
        .iter()
        .flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]);
    let folders = places.filter_map(|place| place?.parent()?.canonicalize().ok());
    for folder in BTreeSet::from_iter(folders) {
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
