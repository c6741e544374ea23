PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format llama chromium debian-blender validator blender wheel platforms

demo: .venv/installed
	$(BIN)/chois-scene run "pull the lamp near the shelf"

# Kernels check their indices here, and so are kept apart from the usual ones.
test: .venv/installed
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$(CURDIR)/build/kernels" OMP_NUM_THREADS=1 \
		$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

chromium:
	command -v chromium || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core; }

debian-blender:
	command -v blender || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends blender python3-numpy; }

validator: build/validator/node_modules/gltf-validator

build/validator/node_modules/gltf-validator:
	npm install --silent --no-audit --no-fund --prefix build/validator gltf-validator@2.0.0-dev.3.10

wheel: .venv/installed
	scripts/check_wheel.sh

platforms: .venv/installed
	scripts/check_platforms.sh

blender: .venv/installed
	$(BIN)/python scripts/blender_round_trip.py $(RUN)

llama: build/llama/env/bin/llama-server build/llama/model.gguf

build/llama/env/bin/llama-server:
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/llama/env" --override-channels --channel conda-forge "llama.cpp=*=cpu*"

build/llama/model.gguf: scripts/make_gguf.py | .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[llama]"
	$(BIN)/python scripts/make_gguf.py $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
