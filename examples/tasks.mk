# The JavaScript that runs inside Parlor. The linters are those that clients/web/tasks.mk installs.

.PHONY: lint-games bot-table-scripts

GAME_FILES := $(wildcard examples/games/*.js) crates/parlor/src/game/template.js
GAME_TOOLS := clients/web/node_modules

lint-games: $(GAME_TOOLS)/.package-lock.json ## Check the example games and the template with eslint and tsc
	@scripts/need node
	NODE_PATH=$(GAME_TOOLS) $(GAME_TOOLS)/.bin/eslint --config examples/eslint.config.cjs --max-warnings 0 \
		$(GAME_FILES) crates/custom/src/script/prelude.js bench/games/fill.js
	$(GAME_TOOLS)/.bin/tsc --noEmit --allowJs --checkJs --strict --target es2023 --lib es2023 --module preserve $(GAME_FILES)

bot-table-scripts: ## Measure how well bots play the example games; pick rows with ARGS="only=Goof games=50"
	cargo run --release --locked --package parlor-custom --example script_bot_table -- examples/games/*.js $(ARGS)
