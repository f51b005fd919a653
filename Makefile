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

.PHONY: tournament test test-all lint playthroughs examples benchmark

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

# $(call example,NAME,FILE OF THE RUN,COMMAND). FLAGS="--deals 2000" makes a quick trial.
example = run=$$(mktemp -d)/run && $(BIN)/tichu-sim $(3) $(FLAGS) --out $$run \
	&& cp $$run/$(2) $(EXAMPLES)/$(1)$(suffix $(2)) && rm -r $$run
EXAMPLES := results/examples

examples: .venv/installed
	$(call example,ladder,figures/ratings.png,tournament configs/ladder.toml)
	$(call example,rollouts,figures/effects.png,sweep configs/sweep-rollouts.toml)
	$(call example,calls-grand-heuristic,report.html,calls configs/calls-grand.toml)
	$(call example,calls-tichu-heuristic,report.html,calls configs/calls-tichu.toml)
	$(call example,calls-grand-neural,report.html,calls configs/calls-grand.toml --strategy neural --deals 600k)
	$(call example,calls-tichu-neural,report.html,calls configs/calls-tichu.toml --strategy neural --deals 400k)

# docs/speed.md says what BASELINE and RELEASE are.
benchmark: .venv/installed
	$(BIN)/python benchmarks/speed.py $(BASELINE:%=--baseline %) $(RELEASE:%=--release %)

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
