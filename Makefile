PYTHON ?= python3
BIN := .venv/bin
FOR_DEMO := .venv/.installed-for-demo
INSTALLED := .venv/.installed

.PHONY: install demo test quick lint bench scrapyd lock

install: $(INSTALLED)

$(FOR_DEMO): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[demo]'
	$(BIN)/python -m compileall -q ontoforum
	touch $@

$(INSTALLED): $(FOR_DEMO)
	$(BIN)/pip install --quiet --requirement requirements.txt
	touch $@

demo: $(FOR_DEMO)
	$(BIN)/python -m demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist loadgroup $(ARGS)

quick: $(INSTALLED)
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

scrapyd: $(INSTALLED)
	$(BIN)/python -m scripts.local_scrapyd

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m scripts.lock
