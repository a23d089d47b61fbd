# Each target sets up what it needs in .venv; there is nothing to activate.
# Inside an environment of your own, such as environment.yml's, add VENV=$CONDA_PREFIX.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable

.PHONY: reproduce test test-long test-browser verify check export refresh lab docs

ifeq ($(VENV),.venv)
RUNTIME := .venv/.runtime
DEV := .venv/.dev
LAB := .venv/.lab
BROWSER_TOOLS := .venv/.browser
endif

reproduce: $(RUNTIME)  ## Regenerate reports/. Pass options as ARGS="--profile public".
	"$(BIN)/omni-nb" reproduce $(ARGS)

test: $(DEV)  ## Run the tests, the manual, and every paper's smoke profile.
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m "not long" $(ARGS)

test-long: $(DEV)  ## Run the tests that `make test` leaves: Dask, kills, the second install, the papers' chapters.
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m long $(ARGS)

test-browser: $(DEV) $(BROWSER_TOOLS)  ## Drive the explorers, and the site if it is built, in Chromium.
	"$(BIN)/python" -m pytest tests/browser $(ARGS)

verify: $(RUNTIME)  ## Rerun, and compare with reports/.
	"$(BIN)/omni-nb" verify $(ARGS)

check: $(DEV)  ## Lint, check types, and check that omni_nb/ and the stored outputs are current.
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check --quiet
	"$(BIN)/mypy"
	"$(BIN)/python" tools/check_notebooks.py

export: $(DEV)  ## Format the notebooks, export omni_nb/ from them, and update the sidebar, README and surface.
	"$(BIN)/ruff" format --quiet
	"$(BIN)/nbdev-export"
	"$(BIN)/python" tools/listings.py

refresh: export  ## Regenerate reports/ and the notebooks' stored outputs together.
	"$(BIN)/python" tools/refresh.py $(ARGS)
	"$(BIN)/nbdev-clean"

lab: $(LAB)  ## Open JupyterLab on the index.
	"$(BIN)/jupyter-lab" nbs/index.ipynb --ServerApp.root_dir=. $(ARGS)

docs: $(DEV)  ## Build the site into _docs/. Without this check, nbdev would try to install Quarto with sudo.
	@command -v quarto >/dev/null || { echo "make docs needs Quarto: see nbs/guide/contributing.ipynb." >&2; exit 2; }
	rm -rf _proc
	PATH="$(BIN):$$PATH" nbdev-docs
	"$(BIN)/python" tools/strip_scripts.py _docs
	"$(BIN)/python" tools/check_site.py _docs

.venv/.runtime: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) .
	@touch $@

.venv/.dev .venv/.lab .venv/.browser: .venv/.%: .venv/.runtime
	$(INSTALL) '.[$*]'
	@touch $@
