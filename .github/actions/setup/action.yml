name: Set up
description: Python, and a .venv with the CPU build of PyTorch. The default build brings 6 GB of CUDA libraries.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: constraints.txt
    - run: |
        python -m venv .venv
        pipx run uv pip install --python .venv --torch-backend cpu --constraint constraints.txt torch
      shell: bash
