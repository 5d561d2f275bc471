#!/usr/bin/env bash
# What ctxvet says about a function that the compiler accepts without a warning.
set -euo pipefail
course=$PWD
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
# Builds the linter from this clone, so that you need not have installed it.
cargo() { command cargo run --quiet --manifest-path "$course/Cargo.toml" -p ctxvet -- "$@"; }
cd "$folder"

# ANCHOR: shown
cat > stock.rs <<'RUST'
use ctxtree::{Context, Error};

pub async fn stock(item: &str, ctx: &Context) -> Result<u32, Error> {
    let (ctx, _) = ctx.with_timeout(LIMIT);
    ctx.run(count(item)).await
}
RUST
cargo ctxvet stock.rs 2>&1 || echo "exit status $?"
# ANCHOR_END: shown
