PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo

test: .venv/testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$(CURDIR)/.bounds_cache" $(BIN)/pytest -q

demo: .venv/installed
	$(BIN)/python examples/demo.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[server]"
	touch $@

# Two peers stand outside the dev extra. pyctcdecode asks for an older NumPy than it needs. KenLM
# needs a compiler, and the comparisons with it are skipped where there is none.
.venv/testing: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/pip install --quiet --no-deps pyctcdecode pygtrie
	-$(BIN)/pip install --quiet kenlm
	touch $@
