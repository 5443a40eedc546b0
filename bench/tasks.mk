.PHONY: bench lint-bench

BENCH_PEERS := bench/peers/node_modules/.package-lock.json
BENCH_PYTHON := .tools/bench/ready

$(BENCH_PEERS): bench/peers/package-lock.json
	@scripts/need node
	cd bench/peers && npm ci --ignore-scripts --loglevel=error

$(BENCH_PYTHON): bench/requirements.txt
	python3 -m venv --clear .tools/bench
	.tools/bench/bin/pip install --quiet --requirement $<
	@touch $@

bench: $(BENCH_PEERS) $(BENCH_PYTHON) ## Measure against the peers and the targets, on Linux; see ARGS="--help"
	@scripts/need node redis-server postgres
	cargo build $(WORKSPACE) --release --bin parlor --bin parlor-loads
	PYTHONPATH=bench .tools/bench/bin/python -m parlor_bench --binaries "$(CARGO_TARGET_DIR)/release" $(ARGS)

# The linters are those that clients/*/tasks.mk install.
lint-bench: clients/node_modules/.package-lock.json .tools/python/ready ## Check the benchmarks with ruff, mypy and eslint
	cd bench && export PATH="$(CURDIR)/.tools/python/bin:$$PATH" && ruff format --check && ruff check && mypy parlor_bench
	cd bench/peers && export NODE_PATH=$(CURDIR)/clients/node_modules && $$NODE_PATH/.bin/eslint .
