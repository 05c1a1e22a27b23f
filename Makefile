# Every target first installs what it needs into $(VENV). docs/install.md has the same without make.
PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install $(if $(CONSTRAINTS),--constraint $(CONSTRAINTS))
# Takes a number of seconds and a command, so that a step that hangs fails.
TIMEOUT := $(BIN)/python tools/run_with_timeout.py
# Each worker has one core. With a thread for every core, LIBSVM would spin-wait for the others.
PYTEST := env OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

.PHONY: lab lint check test test-browser notebooks site lock

lab: $(VENV)/.course  ## open your own copy of the course, in my-course/
	$(BIN)/python -m svmens lab my-course

lint: $(VENV)/.test  ## style, types and import layers
	$(TIMEOUT) 60 $(BIN)/ruff check
	$(TIMEOUT) 60 $(BIN)/ruff format --check
	$(TIMEOUT) 60 $(BIN)/ty check --python $(VENV)
	$(TIMEOUT) 60 $(BIN)/lint-imports

check: lint  ## lint and the quick tests, for use between commits
	$(TIMEOUT) 600 $(PYTEST) --dist worksteal -m "not slow and not browser"

test: lint  ## lint, all tests, and every stored output of every notebook
	$(TIMEOUT) 1200 $(PYTEST) --dist worksteal
	$(TIMEOUT) 1200 $(PYTEST) --dist loadfile --nbval --nbval-current-env -p tests.course.run_again notebooks

test-browser: $(VENV)/.test  ## drive JupyterLab and the exported pages in Chromium
	$(TIMEOUT) 600 $(BIN)/python -m pytest -m browser

notebooks: $(VENV)/.course  ## run the notebooks and store their outputs; ONLY="03 05" picks some
	$(BIN)/python -m svmens.course.refresh $(ONLY)

site: $(VENV)/.site  ## export the course as web pages, into site/; SOLUTIONS=1 includes those, ONLY="03 05" picks some
	$(BIN)/python -m svmens.course.site site $(if $(filter 1,$(SOLUTIONS)),--solutions) $(if $(ONLY),--only $(ONLY))

lock: | $(BIN)/pip  ## pin the latest release of every dependency in constraints.txt
	$(BIN)/python -m pip install --upgrade uv
	$(BIN)/uv pip compile --universal --no-header --no-annotate --all-extras --upgrade --quiet \
		--python-version $$(cat .python-version) --output-file constraints.txt pyproject.toml

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("svmens needs Python 3.14 or later. Name one: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.course: pyproject.toml $(CONSTRAINTS) | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

$(VENV)/.site: pyproject.toml $(CONSTRAINTS) | $(BIN)/pip
	$(INSTALL) --editable ".[site]"
	touch $@ $(VENV)/.course

$(VENV)/.test: pyproject.toml $(CONSTRAINTS) | $(BIN)/pip
	$(INSTALL) --editable ".[test]"
	touch $@ $(VENV)/.site $(VENV)/.course
