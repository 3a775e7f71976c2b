PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-lowest

demo: .venv/installed
	$(BIN)/zeroc demo

test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The oldest releases that setup.cfg allows. That torch comes with its CUDA libraries, some gigabytes.
test-lowest: .venv-lowest/installed
	OMP_NUM_THREADS=1 .venv-lowest/bin/python -m pytest -q -n 2 --dist loadfile

.venv-lowest/installed: setup.cfg
	$(PYTHON) -m venv .venv-lowest
	sed -n 's/^ *\([a-z.-]*\)>=/\1==/p' setup.cfg > .venv-lowest/constraints.txt
	.venv-lowest/bin/python -m pip install --quiet -c .venv-lowest/constraints.txt -e ".[dev,render,words,cluster]"
	touch $@

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt torch==2.13.0 -e ".[dev,render,words,cluster]"
	touch $@
