# Every task of the project. `make help` lists them, and each does its own set-up.

.DEFAULT_GOAL := help
# Tasks share target/ and .tools/, and each already uses every core.
.NOTPARALLEL:

# Make 3.81, which macOS ships, heeds an exported PATH only in commands that go through a shell of our choosing.
SHELL := /usr/bin/env bash
export PATH := $(CURDIR)/.tools/bin:$(PATH)

CARGO_TARGET_DIR ?= target
export PARLOR_BIN := $(abspath $(CARGO_TARGET_DIR))/debug/parlor

# Cargo picks features by the packages selected. Selecting them all, always, builds each dependency once.
WORKSPACE := --workspace --locked

TEST_TOOLS := redis-server postgres nginx buf curl jq

# In this order, as the web client's tasks use the TypeScript package's.
CLIENTS := python typescript web
FRAGMENTS := $(wildcard bench/tasks.mk $(CLIENTS:%=clients/%/tasks.mk) compat/tasks.mk deploy/tasks.mk examples/tasks.mk)
FRAGMENT_TASKS := $(shell sed -n 's/^\([a-z-]*\):.* \#\# .*/\1/p' $(FRAGMENTS) /dev/null)

.PHONY: help build run test chaos churn settings-docs lint lint-rust lint-proto lint-shell fmt ci dist test-dist
.PHONY: bot-table bench-games fixture lint-rest test-rest build-tests test-tools

help: ## List the tasks
	@awk -F ':.* ## ' '/^[a-z-]+:.* ## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: ## Start a server; pass flags as ARGS="--listen 0.0.0.0:50051"
	cargo run --profile local --locked --package parlor -- serve $(ARGS)

build: ## Build the debug binary, target/debug/parlor
	cargo build $(WORKSPACE) --bin parlor

test: build ## Run the Rust tests against real Redis and PostgreSQL processes; pick some with ARGS="clock"
	@scripts/need $(TEST_TOOLS)
	cargo test $(WORKSPACE) --no-fail-fast $(ARGS)

churn: build ## Open and drop 10,000 streams beside 500 unread ones, and show what the server holds
	@scripts/need redis-server
	cargo build $(WORKSPACE) --bin churn
	$(dir $(PARLOR_BIN))churn

settings-docs: build ## Rewrite docs/settings.md from `parlor serve --help`
	REWRITE_SETTINGS_PAGE=1 cargo test $(WORKSPACE) --test edge settings::

chaos: ## Play 100,000 moves through 100 faults and an upgrade, and check the history; see ARGS="--help"
	@scripts/chaos $(ARGS)

lint: lint-rust lint-rest ## Run every linter

lint-rust: ## Check the Rust code with rustfmt and clippy
	cargo fmt --all --check
	cargo clippy $(WORKSPACE) --all-targets -- -D warnings

lint-proto: ## Check the protos with buf, and that plain protoc compiles them
	@scripts/need buf protoc
	buf lint proto
	buf format --diff --exit-code proto
	protoc -I proto --descriptor_set_out=/dev/null $$(find proto -name '*.proto')

lint-shell: ## Check the shell scripts with shellcheck
	@scripts/need shellcheck
	git grep -lzE '^#!.*[/ ](ba)?sh$$' -- ':!*.md' | xargs -0 shellcheck

fmt: ## Format the Rust code and the protos
	@scripts/need buf
	cargo fmt --all
	buf format --write proto

ci: lint test test-rest ## Run all that CI runs

# The parts of `ci` that .ci/run lets overlap. The browser comes last, as it leaves no core idle.
lint-rest: lint-proto lint-shell $(filter lint-%,$(FRAGMENT_TASKS))
test-rest: $(filter-out test-upgrade test-web,$(filter test-% check-% deny,$(FRAGMENT_TASKS))) test-web
build-tests: build
	cargo test $(WORKSPACE) --no-run
test-tools:
	@scripts/need $(TEST_TOOLS) $(DEPLOY_TOOLS) cargo-deny

bot-table: ## Measure how well each level of bot plays each game; pick rows with ARGS="only=Pachisi"
	cargo run --release --locked --package parlor-games --example bot_table -- $(ARGS)

bench-games: ## Benchmark the games' rules, packing and views
	cargo bench --locked --package parlor-games --bench games

dist: ## Pack the release binary, the protos and the licence into dist/
	@scripts/dist

test-dist: ## Check that the package and `cargo install` each give a parlor that runs the demo
	@scripts/test-dist

fixture: build ## Write a stored-data fixture for both stores; name it as NAME=0.2.0
	@scripts/need redis-server
	cargo build $(WORKSPACE) --bin write-fixture
	$(dir $(PARLOR_BIN))write-fixture tests/fixtures/$(or $(NAME),$(error name the fixture, as in NAME=0.2.0))

include $(FRAGMENTS)
