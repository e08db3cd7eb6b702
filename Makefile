# The commands of the README. CMake does the building; scripts/ installs what is missing.

export ECHOEXAM_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/echoexam
PYTHON := $(ECHOEXAM_TOOLS)/venv/bin/python
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
TARGET ?= protocol
DURATION ?= 600
COUNT ?= 1000
DEVELOP := -DECHOEXAM_TESTS=ON -DPython_EXECUTABLE=$(PYTHON)
MAKEFLAGS += --no-print-directory

.PHONY: all demo wheel develop test test-sanitizers test-backends bench kills fuzz lint format schema clean

all:
	@scripts/install-packages build
	@cmake -S . -B build --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build build -j $(JOBS) --target echoexam_command

demo: all
	@out=runs/memoria-x-$$(date +%Y%m%d-%H%M%S); set -x; \
	build/echoexam run memoria-x --out $$out && build/echoexam audit $$out

wheel:
	@scripts/install-packages cmake python3-venv python3-dev
	scripts/wheel/build dist

develop:
	@scripts/install-packages build test
	@scripts/install-python tests/requirements/*.txt
	@cmake -S . -B build --log-level=WARNING $(DEVELOP) $(CMAKE_FLAGS)
	@cmake --build build -j $(JOBS)

test: develop
	cd build && ctest -j $(JOBS) --output-on-failure
	"$(PYTHON)" -m pytest -q -n $$(($(JOBS) + 1)) --dist worksteal --ignore=tests/backends

test-sanitizers: develop
	@cmake -S . -B build/sanitize --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
	    -DECHOEXAM_TESTS=ON -DECHOEXAM_SANITIZE=ON $(CMAKE_FLAGS)
	@cmake --build build/sanitize -j $(JOBS)
	cd build/sanitize && ctest -j $(JOBS) --output-on-failure

test-backends: develop
	@for setup in scripts/backends/*; do $$setup || exit; done
	"$(PYTHON)" -m pytest -q -n $(JOBS) tests/backends

bench: develop
	@scripts/install-packages time
	@scripts/install-python bench/requirements/*.txt
	@for bench in bench/bench_$(or $(ONLY),*).py; do \
	    PYTHONPATH=build/python "$(PYTHON)" $$bench || exit; done

kills: develop
	"$(PYTHON)" tests/support/kills.py $(COUNT) $(SEED)

# make fuzz TARGET=protocol DURATION=600. New inputs go to the first folder; the others are seeds.
fuzz:
	@scripts/install-packages build clang libclang-rt-dev
	@cmake -S . -B build/fuzz --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
	    -DECHOEXAM_FUZZ=ON -DECHOEXAM_SANITIZE=ON
	@cmake --build build/fuzz -j $(JOBS) --target fuzz_$(TARGET)
	@mkdir -p build/fuzz/corpus/$(TARGET)
	build/fuzz/fuzz_$(TARGET) -max_total_time=$(DURATION) -max_len=16384 \
	    -timeout=20 -artifact_prefix=build/fuzz/ build/fuzz/corpus/$(TARGET) \
	    protocols tests/samples examples

lint: develop
	@scripts/install-packages lint
	scripts/lint

format: develop
	@scripts/install-packages lint
	scripts/lint --fix

schema: develop
	build/programs/drive_schema > schemas/protocol.schema.json

clean:
	rm -rf build
