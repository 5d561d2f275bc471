//! A file for each rule. Its cases are in `tests/cases`, under the same name.

pub mod bad_allow;
mod blocking_wait;
mod context_in_struct;
mod context_not_first;
mod fresh_root;
mod futurelock;
mod half_read;
mod ignored_cancel;
mod lost_guard;
mod mutable_value;
mod optional_context;
mod orphan_process;
mod orphan_task;
mod primitive_value;
mod restarted_timer;
mod taken_then_awaited;
mod todo_context;
pub mod unchecked_loop;
mod unguarded_count;
mod unused_child;
mod unused_context;

use crate::finding::Finding;
use crate::names::ScopeId;
use crate::program::Program;
use crate::rule::Rule;

pub static ALL: &[&Rule] = &[
    &half_read::RULE,
    &taken_then_awaited::RULE,
    &unguarded_count::RULE,
    &orphan_task::RULE,
    &orphan_process::RULE,
    &futurelock::RULE,
    &restarted_timer::RULE,
    &lost_guard::RULE,
    &fresh_root::RULE,
    &todo_context::RULE,
    &unused_context::RULE,
    &unused_child::RULE,
    &unchecked_loop::RULE,
    &ignored_cancel::RULE,
    &blocking_wait::RULE,
    &context_in_struct::RULE,
    &context_not_first::RULE,
    &optional_context::RULE,
    &primitive_value::RULE,
    &mutable_value::RULE,
    &bad_allow::RULE,
];

/// Runs the checks that need control flow or other functions. `check::file` runs the rest.
pub fn follow_calls(program: &Program, top: ScopeId) -> Vec<Finding> {
    let mut found = Vec::new();
    // A test drops futures on purpose.
    for code in program.functions_in(top).filter(|it| !it.is_test()) {
        let races = code.races();
        if !code.is_test_support() {
            let first = found.len();
            let losses = code.interruptions(&races);
            half_read::check(code, &losses, &mut found);
            half_read::check_sends(code, &races, &mut found);
            half_read::check_promise(code, &mut found);
            taken_then_awaited::check(code, &losses, &mut found);
            taken_then_awaited::check_export(code, &mut found);
            unguarded_count::check(code, &mut found);
            orphan_task::check(code, &races, &mut found);
            orphan_process::check(code, &races, &mut found);
            futurelock::check(code, &races, &mut found);
            restarted_timer::check(code, &races, &mut found);
            for finding in &mut found[first..] {
                if finding.assumption.is_none() && code.is_unused() {
                    finding.assumption = Some("something calls this function");
                }
            }
        }
        lost_guard::check_escapes(code, &mut found);
        fresh_root::check_tokens(code, &mut found);
        unchecked_loop::check_held_token(code, &mut found);
        unused_child::check(code, &mut found);
        ignored_cancel::check(code, &mut found);
        blocking_wait::check(code, &mut found);
    }
    found
}
