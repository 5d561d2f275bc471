//! The course's case study.
//!
//! [`service`] is the code to copy, and uses none of the other modules. [`backends`] gives it
//! servers to talk to, [`experiment`] puts it under load, and [`recording`] turns the results
//! into the book's figures.

pub mod backends;
pub mod experiment;
pub mod recording;
pub mod service;
