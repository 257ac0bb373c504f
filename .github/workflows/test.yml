name: Test

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: PATH="$PATH:$CONDA/bin" .ci/lint

  cluster:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.25", "1.30", "1.34"]
    env:
      UNSTICK_K8S_VERSION: ${{ matrix.kubernetes }}
      UNSTICK_ASSETS_FROM: download
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      # The parity tests describe the newest kubectl.
      - run: if [ "$UNSTICK_K8S_VERSION" = 1.34 ]; then tests/run; else tests/run --test cluster; fi

  first-run:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: tests/demo
      - run: tests/install/run

  unit:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo test --locked --lib --bins
