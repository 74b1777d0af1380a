PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo

test: .venv/peers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$(CURDIR)/.bounds_cache" $(BIN)/pytest -q

demo: .venv/installed
	$(BIN)/python examples/demo.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# Tests compare burstlm with these where they install. KenLM needs a compiler, and pyctcdecode asks
# for an older NumPy than it needs.
.venv/peers: .venv/installed
	$(BIN)/pip install --quiet --no-deps pyctcdecode pygtrie
	-$(BIN)/pip install --quiet kenlm
	touch $@
