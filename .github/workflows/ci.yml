name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # One check depends on the checkout by its git URL, and cargo cannot fetch from a shallow one.
          fetch-depth: 0
      # The runner has Rust. .ci/run gets its other toolchains with micromamba.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
