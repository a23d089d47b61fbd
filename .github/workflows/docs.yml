name: Docs
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: quarto
          create-args: quarto
          condarc: "channels: [conda-forge]"
      - run: make .venv/.dev
      - run: make docs
        shell: micromamba-shell {0}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _docs
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
