#!/usr/bin/env bash
# What ctxvet says about two allow comments, one of them with no reason.
set -euo pipefail
course=$PWD
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
# Builds the linter from this clone, so that you need not have installed it.
cargo() { command cargo run --quiet --manifest-path "$course/Cargo.toml" -p ctxvet -- "$@"; }
cd "$folder"

# ANCHOR: shown
cat > jobs.rs <<'RUST'
use ctxtree::Context;

pub struct Job {
    // ctxvet: allow(context-in-struct) a job is one request, waiting in a queue
    ctx: Context,
}

pub struct Worker {
    // ctxvet: allow(context-in-struct)
    ctx: Context,
}
RUST
cargo ctxvet jobs.rs 2>&1 || echo "exit status $?"
# ANCHOR_END: shown
