name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

# Runs on main take turns, so that an older book never replaces a newer one.
concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The recorded instruction counts belong to this very release.
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: mamba-org/setup-micromamba@v3
      - name: Let Chromium make its sandbox, which Ubuntu's AppArmor forbids
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - if: github.event_name == 'schedule'
        run: .ci/soak

  other-systems:
    name: It compiles for Windows and macOS
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        target: [x86_64-pc-windows-msvc, aarch64-apple-darwin]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo check --locked --all-targets --target "$TARGET" -p course -p grading -p preprocessor -p grader -p solutions -p exercises
      - run: cargo check --locked --target "$TARGET" -p canceltest -p ctxtree -p ctxvet -p gateway

  book:
    if: github.event_name == 'push'
    needs: [check, other-systems]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: mamba-org/setup-micromamba@v3
      - run: micromamba create --yes --quiet --prefix "$RUNNER_TEMP/tools" --channel conda-forge mdbook=0.5.2
      - uses: actions/configure-pages@v6
        id: site
      - run: '"$RUNNER_TEMP/tools/bin/mdbook" build'
        env:
          # The 404 page links from the root of the site.
          MDBOOK_OUTPUT__HTML__SITE_URL: ${{ steps.site.outputs.base_path }}/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/book

  # The only job that may write, and it runs none of the repository's code.
  publish:
    needs: book
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
