# Each target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: tournament test lint playthroughs benchmark

tournament: .venv/installed
	$(BIN)/tichu-sim tournament configs/round-robin.toml

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After adding a version of play. It refuses to change the text of one that exists.
playthroughs: .venv/installed
	PYTHONPATH=tests $(BIN)/python -m playthroughs.record

# make benchmark BASELINE=path/to/program also prints ratios to that program; see docs/speed.md.
benchmark: .venv/installed
	$(BIN)/python benchmarks/speed.py $(if $(BASELINE),--baseline $(BASELINE))

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
