# Each target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile
# The rules, the statistics and the life of a run: tests that compile little.
QUICK := tests/rules tests/engine tests/stats tests/studies $(wildcard tests/test_*.py) \
	$(addprefix tests/runs/test_,config.py match.py resume.py tournament.py toy_study.py) \
	$(addprefix tests/logs/test_,card_text.py log_files.py tch_reading.py) \
	$(addprefix tests/reports/test_,text.py tournament_report.py) \
	tests/programs/test_reader.py tests/strategies/test_baselines.py \
	tests/toolkit/test_planner.py tests/workers/test_schedule.py

.PHONY: tournament test test-all lint playthroughs benchmark

tournament: .venv/installed
	$(BIN)/tichu-sim tournament configs/round-robin.toml

test: .venv/installed-test
	$(PYTEST) $(QUICK)

# All that `test` leaves out. It installs PyTorch, and uses Chromium, Node.js and real Ray nodes.
test-all: .venv/installed-dev
	$(PYTEST) $(addprefix --ignore=,$(QUICK))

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

.venv/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[test]"
	touch $@ .venv/installed

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed-test .venv/installed
