PYTHON ?= python3
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
DEMO_MODEL ?= HuggingFaceTB/SmolLM2-135M-Instruct
WORKERS ?= 2
WAYS ?= wheel sdist git
VERSIONS ?= newest

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
READY := .venv/ready

.PHONY: setup demo test test-slow test-package test-server lint messages bench

setup: $(READY)

# The default torch for Linux brings gigabytes of CUDA. Without a GPU, take the CPU build first:
# from a wheel that pip already knows of, or else from PyTorch's own index.
$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		echo "Installing the CPU build of torch"; \
		$(INSTALL) --no-deps --no-index torch 2>/dev/null \
			|| $(INSTALL) --no-deps --index-url $(TORCH_CPU_INDEX) torch; \
	fi
	$(INSTALL) --editable '.[local,hf,code,ray,dev]'
	touch $@

demo: $(READY)
	$(BIN)/triax run examples/basics.csv --method text --rewordings examples/basics-rewordings.csv --variants paraphrase,irrelevant --model $(DEMO_MODEL)

PYTEST := OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/pytest -n $(WORKERS) --dist loadfile

test: $(READY)
	$(PYTEST) -m 'not slow'

test-slow: $(READY)
	$(PYTEST) -m slow

test-package: $(READY)
	$(BIN)/python tests/package.py $(WAYS) --versions $(VERSIONS) $(if $(PACKAGE_PYTHON),--python $(PACKAGE_PYTHON))

# llama.cpp comes from conda-forge, through micromamba.
SERVER := .venv/llama/bin/llama-server
$(SERVER): | $(READY)
	micromamba create --yes --quiet --prefix $(CURDIR)/.venv/llama --channel conda-forge 'llama.cpp=*=cpu*'

test-server: $(READY) $(SERVER)
	TRIAX_TEST_SERVER=$(CURDIR)/$(SERVER) $(BIN)/pytest tests/models/hosted/test_llama_server.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

messages: $(READY)
	$(BIN)/python tests/core/catalogue.py

bench: $(READY)
	$(BIN)/python bench/hosted.py
	$(BIN)/python bench/report.py
	$(BIN)/python bench/replayed.py
	$(BIN)/python bench/scale.py
	$(BIN)/python bench/cluster.py
	$(BIN)/python bench/speed.py
