PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all setup test lint real lab lock

all: setup
	@$(BIN)/python -m ennui.core.lock
	$(BIN)/dvc repro
	@echo "The report is reports/index.html"

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	test -e .git || $(BIN)/dvc config --local core.no_scm true
	touch $@

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

real: export ENNUI_DATA = $(DATA)
real: setup
	$(BIN)/dvc repro notebooks/real_data/dvc.yaml
	$(BIN)/dvc repro extra@real_data
	@echo "The chapter is reports/chapters/real_data.ipynb, and make adds it to the book"

lab: setup
	$(BIN)/jupyter lab notebooks

lock: setup
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.txt
