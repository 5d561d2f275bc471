//! A child process and its descendants, which never outlive this process.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// Dropping it kills them all. So does the end of this process, even by SIGKILL.
pub struct Group {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    leader: Box<dyn ChildWrapper>,
}

impl Group {
    pub fn spawn(command: Command) -> io::Result<Group> {
        let program = command.get_program().to_owned();
        Group::start(command).map_err(|error| {
            let message = format!("cannot start `{}`: {error}", program.display());
            io::Error::new(error.kind(), message)
        })
    }

    /// The leader is a shell that kills its own group when its input ends, and only this process
    /// holds the other end. A parent-death signal would miss grandchildren, and macOS has none.
    #[cfg(unix)]
    fn start(mut command: Command) -> io::Result<Group> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", "read -r line; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut leader = CommandWrap::from(shell)
            .wrap(process_wrap::std::ProcessGroup::leader())
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        match CommandWrap::from(command).spawn() {
            Ok(child) => Ok(Group { child, leader }),
            Err(error) => leader.kill().and(Err(error)),
        }
    }

    /// Windows ends a job's processes when the last handle to it is closed.
    #[cfg(windows)]
    fn start(command: Command) -> io::Result<Group> {
        let child = CommandWrap::from(command)
            .wrap(process_wrap::std::JobObject)
            .wrap(process_wrap::std::KillOnDrop)
            .spawn()?;
        Ok(Group { child })
    }

    /// The child's own process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// How the child itself has ended, if it has.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Killing fails only for what has ended already.
        #[cfg(unix)]
        let _ = self.leader.start_kill();
        // The child may have left the group.
        if !matches!(self.child.try_wait(), Ok(Some(_))) {
            let _ = self.child.kill();
        }
        #[cfg(unix)]
        let _ = self.leader.wait();
    }
}
