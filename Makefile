# make reproduce [DATA=dir] [ARGS='--strict']    make test [FULL=1] [ARGS='-k tree']    make data    make bench [FULL=1]
# BRIDGE=javabridge runs them in a second environment, on python-weka-wrapper3 0.2.16.
DATA ?= data
BRIDGE ?= jpype
PYTHON ?= python3

ifeq ($(BRIDGE),jpype)
VENV := .venv
PINS := constraints.txt
else ifeq ($(BRIDGE),javabridge)
VENV := .venv-javabridge
PINS := constraints-javabridge.txt
TESTS := tests/engine
# javabridge compiles against a JDK.
export JAVA_HOME ?= $(shell $(PYTHON) -c "import pathlib, shutil; print(pathlib.Path(shutil.which('javac') or '/no/jdk/found').resolve().parents[1])")
else
$(error BRIDGE must be jpype or javabridge)
endif

RUN := $(VENV)/bin/python -m
INSTALL := $(RUN) pip install --quiet --disable-pip-version-check --constraint $(PINS)

.PHONY: reproduce test lint data bench setup

reproduce: setup
	$(RUN) harness reproduce --data "$(DATA)" --arff arff $(ARGS)

test: setup $(VENV)/.dev
	$(RUN) pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(if $(FULL),,-m "not full_size") $(TESTS) $(ARGS)

lint: $(VENV)/.dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(VENV)/bin/lint-imports

data: $(VENV)/.installed
	$(RUN) harness fetch --data "$(DATA)" $(ARGS)

bench: setup
	$(RUN) benchmarks --data "$(DATA)" $(if $(FULL),--full) $(ARGS)

# Fetches Java only where there is none.
setup: $(VENV)/.installed
	@$(RUN) harness fetch java

$(VENV)/.installed: pyproject.toml $(PINS)
	@$(PYTHON) -c "import sys; sys.exit('iptrunc needs Python 3.11 or later: make PYTHON=python3.11' if sys.version_info < (3, 11) else 0)"
	$(PYTHON) -m venv $(VENV)
ifeq ($(BRIDGE),javabridge)
	$(INSTALL) numpy setuptools wheel cython
	$(INSTALL) --no-build-isolation python-javabridge python-weka-wrapper3
endif
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(INSTALL) --editable '.[$(if $(TESTS),test,dev)]'
	@touch $@
