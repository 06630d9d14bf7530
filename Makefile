# `make run` and `make test` need only Python 3.11 or later. Choose one with PYTHON=python3.12.
# ARGS reaches the command: `make run ARGS="--port 9000"`, `make test ARGS=tests/agfs`.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test test-install install install-dev lint messages constraints

run: install
	$(BIN)/flownex serve $(ARGS)

test: install-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

# Installs a built wheel, and the last commit by its git URL, each into an environment of its own.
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
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a minute or two."
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("FlowNex needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
