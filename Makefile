# `make` sets everything up in .venv, then builds reports/.
PYTHON ?= python3
RUN = .venv/bin/python -m
PIP = $(RUN) pip install --quiet --disable-pip-version-check --constraint constraints.txt
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: reports install test lint bench

reports: install
	@$(RUN) snakemake

install: .venv/.installed

test: .venv/.installed-dev
	$(RUN) pytest --numprocesses auto --dist loadfile

lint: .venv/.installed-dev
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy

bench: .venv/.installed-dev
	.venv/bin/python benchmarks/teaching.py
	.venv/bin/python benchmarks/repair.py --speed
	.venv/bin/python benchmarks/run.py

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"This needs Python 3.11 or later. To name one: make PYTHON=python3.13")'
	@echo "Installing into .venv. This takes a minute or two, once."
	@$(RUN) pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	@$(PIP) --editable .
	@$(RUN) compileall -q -x workflow src  # as pip does for the rest; it speeds every start
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(PIP) --editable '.[dev,arviz]'
	@touch $@
