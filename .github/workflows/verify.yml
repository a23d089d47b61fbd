name: Verify
on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      profile:
        description: The reports to verify. public downloads its data, and takes hours.
        type: choice
        options: [quick, public]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make verify ARGS="--profile $PROFILE --out rerun"
        env:
          PROFILE: ${{ inputs.profile || 'quick' }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }} # a rerun that differs is the one to read
        with:
          name: reports
          path: rerun
