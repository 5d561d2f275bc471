//! Serves the book with mdBook, which it installs first if need be.
//!
//! `mdbook serve` cannot be told not to watch. Its polling costs CPU for ever, and on Linux its
//! native watcher takes the build's own reads for changes, and rebuilds without end. So it is given
//! a blank book to watch, and `mdbook build` puts the real one in the folder that it serves.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::Sender;
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use process_group::Group;

use super::state::{Book, Event};
use crate::{files, live};

const PINNED: &str = "0.5.2";
/// How `mdbook --version` begins for any release that can build the book.
const FITTING: &str = "mdbook v0.5.";
const TOOLS: &str = "target/tools";
const LOG: &str = "target/tools/mdbook.log";

struct Server {
    root: PathBuf,
    port: u16,
    events: Sender<Event>,
}

/// The thread is never joined. What it runs is in a [`Group`], and so ends with this process.
pub fn start(root: &Path, port: u16, events: Sender<Event>) {
    let server = Server {
        root: root.to_owned(),
        port,
        events,
    };
    thread::spawn(move || {
        let Err(error) = server.run();
        let (reason, log) = (format!("{error:#}"), LOG.into());
        server.report(Book::Failed { reason, log });
    });
}

impl Server {
    fn report(&self, book: Book) {
        let _ = self.events.send(Event::Book(book));
    }

    fn run(&self) -> Result<std::convert::Infallible> {
        let tools = self.root.join(TOOLS);
        let mut log = fs::create_dir_all(&tools)
            .and_then(|()| File::create(self.root.join(LOG)))
            .context("cannot write the book's log")?;
        let installed = tools.join("bin/mdbook");
        let found = [Path::new("mdbook"), &installed]
            .into_iter()
            .find(|it| fits(it));
        if found.is_none() {
            self.report(Book::Installing);
            self.install(&tools, &log)?;
            self.report(Book::Starting);
        }
        let mdbook = found.unwrap_or(&installed);
        // A port that was free may be taken before mdBook listens.
        for wanted in [self.port, 0] {
            if !self.serve(mdbook, free_port(wanted)?, &mut log)? {
                break;
            }
        }
        bail!("mdBook stopped")
    }

    fn install(&self, tools: &Path, log: &File) -> Result<()> {
        let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
        // Minutes of compiling, which must not slow a verdict.
        let mut install = Command::new(if cfg!(unix) { "nice".as_ref() } else { &*cargo });
        if cfg!(unix) {
            install.args(["-n", "19"]).arg(&cargo);
        }
        // In a folder of its own, it holds no lock of ours, and resumes after a quit.
        let build = tools.join("build");
        install
            .args([
                "install",
                "mdbook",
                "--version",
                PINNED,
                "--locked",
                "--force",
            ])
            .arg("--root")
            .arg(tools)
            .arg("--target-dir")
            .arg(&build);
        ensure!(self.succeeds(install, log)?, "could not install mdBook");
        let _ = fs::remove_dir_all(build);
        Ok(())
    }

    /// Returns when mdBook has stopped, with whether that was for want of the port.
    fn serve(&self, mdbook: &Path, port: u16, log: &mut File) -> Result<bool> {
        let blank = self.root.join(TOOLS).join("blank-book");
        let summary = blank.join("src/SUMMARY.md");
        // Writing it again would make another loop's server rebuild it, over the real book.
        if !summary.exists() {
            files::write(&summary, "# Summary\n")?;
        }
        let (output, writer) = io::pipe()?;
        let mut serve = Command::new(mdbook);
        serve
            .args([
                "serve",
                "--hostname",
                "127.0.0.1",
                "--port",
                &port.to_string(),
            ])
            .current_dir(blank)
            .env("MDBOOK_LOG", "info")
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        live::connect(&mut serve, &self.root);
        let _group = Group::spawn(serve)?;
        let mut is_port_taken = false;
        for line in BufReader::new(output).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            // A full disk is no reason to stop serving.
            let _ = writeln!(log, "{line}");
            is_port_taken |= line.contains("Unable to bind");
            if line.contains("Serving on") {
                self.build(mdbook, log)?;
                self.report(Book::Serving { port });
            }
        }
        Ok(is_port_taken)
    }

    fn build(&self, mdbook: &Path, log: &File) -> Result<()> {
        let mut build = Command::new(mdbook);
        build
            .arg("build")
            .env("MDBOOK_PREPROCESSOR__COURSE__COMMAND", preprocessor()?);
        live::connect(&mut build, &self.root);
        ensure!(self.succeeds(build, log)?, "could not build the book");
        Ok(())
    }

    fn succeeds(&self, mut command: Command, log: &File) -> Result<bool> {
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?);
        Ok(Group::spawn(command)?.wait()?.success())
    }
}

fn fits(mdbook: &Path) -> bool {
    let version = Command::new(mdbook).arg("--version").output();
    version.is_ok_and(|version| version.stdout.starts_with(FITTING.as_bytes()))
}

fn free_port(wanted: u16) -> Result<u16> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = bind(wanted).or_else(|_| bind(0));
    Ok(listener.context("no free port")?.local_addr()?.port())
}

/// This very program. book.toml goes through cargo, which might have to rebuild it first.
fn preprocessor() -> Result<String> {
    let program = env::current_exe()?.to_string_lossy().into_owned();
    // Linux says this of a program that cargo has rebuilt since it started.
    let program = program.trim_end_matches(" (deleted)");
    Ok(shlex::try_join([program, "preprocess"])?)
}
