PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml setup.py $(shell find src/parbleu -type f ! -name '*.pyc' ! -name '*.so')

.PHONY: demo serve test lint sanitize fuzz bench packaging clean

demo: $(VENV)/installed
	$(BIN)/parbleu score examples/reference.txt -i examples/systems/*.txt -m bleu chrf ter

serve: $(VENV)/installed $(VENV)/with-web
	$(BIN)/parbleu serve $(ARGS) || [ $$? -eq 130 ]  # Ctrl-C is the way to stop it

test: $(VENV)/installed $(VENV)/with-test
	$(BIN)/python -m pytest

lint: $(VENV)/installed $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

sanitize: $(VENV)/with-test
	tests/hardening/sanitize.sh $(BIN)/python

fuzz: $(VENV)/with-test $(VENV)/with-fuzz
	tests/hardening/sanitize.sh $(BIN)/python fuzz $(or $(SECONDS_EACH),20)

bench: $(VENV)/installed $(VENV)/with-bench
	$(BIN)/python -m pip install --quiet --no-deps lm_eval  # only for its CodeXGLUE script
	$(BIN)/python benchmarks/peers.py $(ARGS)

packaging:
	tests/hardening/packaging.sh $(or $(PYTHONS),$(PYTHON))

clean:
	rm -rf $(VENV) build dist src/*.egg-info src/parbleu/core/*.so

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# A real install, not an editable one: the tests see what users get, and never a stale binary.
$(VENV)/installed: $(SOURCES) | $(BIN)/python
	rm -rf build/lib*
	$(BIN)/python -m pip install --quiet .
	touch $@

$(VENV)/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet ".[$*]"
	touch $@
