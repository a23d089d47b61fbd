# Each target sets up what it needs in .venv; there is nothing to activate.
# Inside an environment of your own, such as environment.yml's, add VENV=$CONDA_PREFIX.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable

TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: reproduce test test-long test-browser verify check export refresh lab docs cpu-torch

ifeq ($(VENV),.venv)
RUNTIME := .venv/.runtime
DEV := .venv/.dev
LAB := .venv/.lab
BROWSER_TOOLS := .venv/.browser
TORAX := .venv/.rl4f
endif

# The larger profiles need the papers' extras. The tools for development include all but TORAX.
STUDIES := $(if $(filter public paper --profile=public --profile=paper,$(ARGS)),$(DEV) $(TORAX),$(RUNTIME))

reproduce: $(STUDIES)  ## Regenerate reports/. Pass options as ARGS="--profile public".
	"$(BIN)/omni-nb" reproduce $(ARGS)

test: $(DEV)  ## Run the tests, the manual, and every paper's smoke profile.
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m "not long" $(ARGS)

test-long: $(DEV)  ## Run the tests that `make test` leaves: Dask, kills, the second install, the papers' chapters.
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m long $(ARGS)

test-browser: $(DEV) $(BROWSER_TOOLS)  ## Use JupyterLab, the site and the reports in Chromium. Needs Quarto.
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile tests/browser -m "not long" $(ARGS)

verify: $(STUDIES)  ## Rerun, and compare with reports/.
	"$(BIN)/omni-nb" verify $(ARGS)

check: $(DEV)  ## Lint, check types, and check that omni_nb/ and the stored outputs are current.
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check --quiet
	"$(BIN)/mypy"
	"$(BIN)/python" tools/check_notebooks.py

export: $(DEV)  ## Format the notebooks, export omni_nb/ from them, and write all that lists the papers.
	"$(BIN)/ruff" format --quiet
	"$(BIN)/nbdev-export"
	"$(BIN)/python" tools/listings.py

refresh: export  ## Regenerate reports/ and the notebooks' stored outputs together.
	"$(BIN)/python" tools/refresh.py $(ARGS)
	"$(BIN)/nbdev-clean"
	"$(BIN)/python" tools/listings.py

lab: $(LAB)  ## Open JupyterLab on the index.
	"$(BIN)/jupyter-lab" nbs/index.ipynb --ServerApp.root_dir=. --config tools/lab_config.py $(ARGS)

docs: $(DEV)  ## Bring the site in _docs/ up to date. Without this check, nbdev would try to install Quarto with sudo.
	@command -v quarto >/dev/null || { echo "make docs needs Quarto: see nbs/guide/contributing.ipynb." >&2; exit 2; }
	"$(BIN)/python" tools/build_site.py
	"$(BIN)/python" tools/check_site.py _docs

cpu-torch:  ## On Linux with no GPU, install PyTorch without its gigabytes of CUDA, if pip can reach that build.
	@if [ -n "$(TORCH_INDEX)" ] && [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		echo "No GPU was found, so trying PyTorch's CPU build."; \
		"$(BIN)/python" -m pip install --quiet --no-deps --retries 0 --timeout 10 --constraint constraints.txt \
			--index-url "$(TORCH_INDEX)" torch 2>/dev/null || echo "It could not be had. The usual build will do."; \
	fi

.venv/.runtime: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes."
	@$(MAKE) --no-print-directory cpu-torch
	$(INSTALL) .
	@touch $@

.venv/.dev .venv/.lab .venv/.browser: .venv/.%: .venv/.runtime
	$(INSTALL) '.[$*]'
	@touch $@

# TORAX needs an older h5py than constraints.txt has.
.venv/.rl4f: .venv/.dev
	grep -v '^h5py==' constraints.txt > .venv/constraints-rl4f.txt
	$(subst constraints.txt,.venv/constraints-rl4f.txt,$(INSTALL)) '.[rl4f]'
	@touch $@
