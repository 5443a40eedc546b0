# The TypeScript package. clients/ is an npm workspace, which it shares with the web client.

.PHONY: typescript lint-typescript test-typescript

NODE_TOOLS := clients/node_modules/.package-lock.json
TYPESCRIPT_BUILT := clients/typescript/dist/index.js

$(NODE_TOOLS): clients/package-lock.json
	@scripts/need node
	cd clients && npm ci --ignore-scripts

$(TYPESCRIPT_BUILT): $(NODE_TOOLS) $(wildcard clients/typescript/src/*.ts) $(shell find proto -name '*.proto')
	@scripts/need node
	cd clients/typescript && npm run --silent build

typescript: $(TYPESCRIPT_BUILT) ## Pack the TypeScript client into dist/, for `npm install`
	@scripts/need node && mkdir -p dist
	@cd clients/typescript && npm pack --silent --ignore-scripts --pack-destination $(CURDIR)/dist

lint-typescript: $(TYPESCRIPT_BUILT) ## Check the TypeScript client with tsc, prettier and eslint
	cd clients/typescript && npm run --silent lint

test-typescript: build $(TYPESCRIPT_BUILT) ## Install the packed TypeScript client outside the checkout, and test it there
	clients/typescript/test/run
