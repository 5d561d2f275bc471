//! The name of the place at which one run cancels.

use std::fmt;

/// When a future is cancelled at an await.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// It has just begun to wait.
    Waiting,
    /// What it waited for has come, but it has not run again. A `select!` does this to a branch
    /// that loses a tie.
    Woken,
    /// The await is ready, but the task has used up its turn, so tokio makes it wait.
    Ready {
        /// How many of tokio's operations it completed first, in the same poll.
        after: usize,
    },
    /// It has never been polled.
    Unpolled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    /// How many polls come before the one that is cut short, or left out.
    pub poll: usize,
    pub moment: Moment,
    /// The test's own tasks get their turns before the future starts. One that ends at once would
    /// otherwise be taken for a task of the future's, and hide a leak.
    pub starts_late: bool,
}

/// Stands for the run that has no point.
pub(crate) const UNCUT: &str = "uncut";

impl Point {
    pub const LATE: Point = Point {
        starts_late: true,
        ..Point::new(0, Moment::Waiting)
    };

    pub const fn new(poll: usize, moment: Moment) -> Point {
        Point {
            poll,
            moment,
            starts_late: false,
        }
    }

    pub fn parse(name: &str) -> Option<Point> {
        let (poll, moment) = name.split_once('-')?;
        let moment = match moment {
            "waiting" => Moment::Waiting,
            "late" if poll == "0" => return Some(Point::LATE),
            "woken" => Moment::Woken,
            "unpolled" => Moment::Unpolled,
            _ => Moment::Ready {
                after: moment.strip_prefix("ready")?.parse().ok()?,
            },
        };
        Some(Point::new(poll.parse().ok()?, moment))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-", self.poll)?;
        match self.moment {
            Moment::Waiting if self.starts_late => write!(f, "late"),
            Moment::Waiting => write!(f, "waiting"),
            Moment::Woken => write!(f, "woken"),
            Moment::Ready { after } => write!(f, "ready{after}"),
            Moment::Unpolled => write!(f, "unpolled"),
        }
    }
}
