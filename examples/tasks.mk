# The example games and the example backend. The linters are those that clients/*/tasks.mk install.

.PHONY: lint-games bot-table-scripts backend-demo lint-backend test-backend

GAME_FILES := $(wildcard examples/games/*.js) crates/parlor/src/game/template.js
GAME_TOOLS := clients/node_modules

lint-games: $(GAME_TOOLS)/.package-lock.json ## Check the example games and the template with eslint and tsc
	@scripts/need node
	NODE_PATH=$(GAME_TOOLS) $(GAME_TOOLS)/.bin/eslint --config examples/eslint.config.cjs --max-warnings 0 \
		$(GAME_FILES) crates/custom/src/script/prelude.js bench/games/fill.js
	$(GAME_TOOLS)/.bin/tsc --noEmit --allowJs --checkJs --strict --target es2023 --lib es2023 --module preserve $(GAME_FILES)

bot-table-scripts: ## Measure how well bots play the example games; pick rows with ARGS="only=Goof games=50"
	cargo run --release --locked --package parlor-custom --example script_bot_table -- examples/games/*.js $(ARGS)

# The backend has an environment of its own, which proves that its requirements.txt is enough.
BACKEND_BIN := $(CURDIR)/.tools/backend/bin

.tools/backend/ready: examples/backend/requirements.txt clients/python/requirements-dev.txt
	python3 -m venv --clear .tools/backend
	$(BACKEND_BIN)/pip install --quiet --disable-pip-version-check --requirement $< \
		--constraint clients/python/requirements-dev.txt pytest pytest-timeout pytest-xdist types-waitress==3.0.1.20260724
	@touch $@

backend-demo: build .tools/backend/ready ## Watch scripted users play a cup, through the example backend
	@$(BACKEND_BIN)/python examples/backend/demo.py

lint-backend: .tools/python/ready .tools/backend/ready ## Check the example backend with ruff and mypy
	@$(WITH_PYTHON) cd examples/backend && ruff format --check && ruff check \
		&& mypy --python-executable $(BACKEND_BIN)/python *.py

# Much of a test is waiting, for a clock or a retry, so two files run side by side.
test-backend: build .tools/backend/ready ## Test the example backend, and run the commands of docs/backend.md
	@cd examples/backend && $(BACKEND_BIN)/pytest --quiet --numprocesses 2 --dist loadfile $(ARGS)
