name: Set up
description: Python, with pip's cache. Each make target then sets up .venv by itself.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: constraints.txt
