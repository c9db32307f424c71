# Each target does its own set-up, into .venv/ and .tools/.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable

.PHONY: demo docs test test-quick test-slow lint tools

demo: .venv/.train
	$(BIN)/edge-tongue demo --force

test: tools
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# No browser, JVM or other toolchain, and no model that must first be trained or exported.
test-quick: .venv/.dev
	$(BIN)/pytest -m quick

# Emulated processors, Swift, Firefox, WebKitGTK, and full-size models on real photos.
test-slow: tools
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/kits/install_tools.sh --slow
	$(BIN)/pytest -m slow

docs: .venv/.dev
	$(BIN)/python -m benchmarks.reference
	$(BIN)/python -m benchmarks.results

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Other runtimes, for the tests of the kits. Where one cannot be had its tests skip; in CI they fail.
tools: .venv/.dev
	-$(BIN)/python tests/jetson/install_tools.py
	-PATH="$(CURDIR)/$(BIN):$$PATH" tests/kits/install_tools.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.train .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@
