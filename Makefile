# `make run` and `make test` need only Python 3.11 or later. Choose one with PYTHON=python3.12.
# ARGS reaches the command: `make run ARGS="--port 9000"`, `make test ARGS=tests/agfs`.

PYTHON ?= python3
BIN := .venv/bin
PACKAGES := flownex graphs agents knowledge agfs tenants audit
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt
# pip would compile on one core. Some packages hold files that are not meant to compile.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j0 .venv/lib $(PACKAGES) || true

# Set, it would have every test process compile the tests anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-install install install-dev lint messages constraints

run: install
	$(BIN)/flownex serve $(ARGS)

# Four processes even on two cores, as many tests wait for a server.
test: install-dev
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(ARGS)

# Installs a built wheel, and the last commit by its git URL, outside the checkout.
test-install: install-dev
	$(BIN)/python -m tests.system.installs

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

# Updates and compiles the Chinese catalogue, and lists what still needs a translation.
messages: install-dev
	$(BIN)/python -m tests.translations.catalogue

install: .venv/installed
install-dev: .venv/installed-dev

# Pins what pyproject.toml asks for, on every platform. Pins already there stay, unless ARGS=--upgrade.
constraints: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt $(ARGS)

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a minute or two."
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a minute or two."
	$(INSTALL) --editable ".[dev]"
	@$(COMPILE)
	@touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("FlowNex needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
