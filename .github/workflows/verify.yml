name: Verify
on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make verify ARGS="--profile quick --out rerun"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }} # a rerun that differs is the one to read
        with:
          name: reports
          path: rerun
