//! Lets an answer use a `Scope<_, Failure>`, which must turn the context's error into a `Failure`.
//! That conversion is no part of the task, so it is given here, unless the answer has its own.

use std::marker::PhantomData;

use ctxtree::Error;

use crate::answer::Failure;

/// An inherent constant comes before a trait's, but only where its bound holds.
struct Probe<T>(PhantomData<T>);

#[allow(dead_code, reason = "only one of the two constants is chosen")]
impl<T: From<Error>> Probe<T> {
    const CONVERTS: bool = true;
}

#[allow(dead_code, reason = "only one of the two constants is chosen")]
trait Otherwise {
    const CONVERTS: bool = false;
}

impl<T> Otherwise for Probe<T> {}

/// Takes the conversion in `Failure`'s place, so that it cannot clash with the answer's.
#[allow(dead_code, reason = "it is only a place for the conversion to go")]
pub enum Unused {
    Ended(Error),
}

pub trait Choose<const ANSWER_CONVERTS: bool> {
    type Target;
}

impl Choose<false> for () {
    type Target = Failure;
}

impl Choose<true> for () {
    type Target = Unused;
}

type Target = <() as Choose<{ Probe::<Failure>::CONVERTS }>>::Target;

#[expect(clippy::from_over_into, reason = "`From` is the answer's to write")]
impl Into<Target> for Error {
    fn into(self) -> Target {
        Target::Ended(self)
    }
}
