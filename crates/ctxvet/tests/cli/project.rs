//! A folder of files, and the command run in it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

pub struct Project(pub TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub rule: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub assumed: Option<String>,
}

impl Project {
    pub fn with<P: AsRef<Path>, T: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, content) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        Project(folder)
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = Command::new(env!("CARGO_BIN_EXE_cargo-ctxvet"))
            .arg("ctxvet")
            .args(arguments)
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .output()
            .unwrap();
        Run {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// As `--help` lists them.
    pub fn rules(&self) -> Vec<String> {
        let help = self.run(&["--help"]).stdout;
        let lines = help.lines().skip_while(|it| *it != "Rules:").skip(1);
        lines
            .map_while(|it| Some(it.split_whitespace().next()?.into()))
            .collect()
    }

    /// Of an audit in which every file could be checked.
    pub fn findings(&self, arguments: &[&str]) -> Vec<Finding> {
        let run = self.run(&[&["--audit", "--format", "json"], arguments].concat());
        let mut findings: Vec<Finding> = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(run.stderr, "");
        assert_eq!(run.status, Some(i32::from(!findings.is_empty())));
        for finding in &mut findings {
            finding.file = finding.file.replace('\\', "/");
        }
        findings
    }
}
