//! `cargo course demo`.

use anyhow::{Context, Result};

use crate::demo::{Launch, launch};
use grading::catalogue::Course;
use grading::report::print;
use grading::select;
use grading::{Profile, Toolchain, demo};

pub fn demo(course: &Course, name: Option<&str>) -> Result<bool> {
    let demos = demo::all(&course.root)?;
    let Some(name) = name else {
        print(String::from_iter(
            demos.iter().map(|demo| demo.name.clone() + "\n"),
        ))?;
        return Ok(true);
    };
    let demo = select::one(&demos, name)?;
    match launch(
        demo,
        &course.root,
        &Toolchain::build(&course.root, Profile::Course)?,
    )? {
        Launch::Run(mut command, _stage) => {
            let status = command.status().with_context(|| {
                let (file, output) = (&demo.file, demo.output_file());
                let program = command.get_program().display();
                format!("{output} has what {file} prints. To run it you need `{program}`, which did not start")
            })?;
            Ok(status.success())
        }
        Launch::Rejected(errors) => {
            errors
                .iter()
                .for_each(|error| eprint!("{}", error.rendered));
            Ok(false)
        }
    }
}
