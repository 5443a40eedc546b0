# The web client. Its bundle is committed, so only those who change it, or the protos, need Node.

WEB := clients/web

.PHONY: web lint-web test-web

web: $(TYPESCRIPT_BUILT) ## Build the web client into crates/server/web-bundle
	cd $(WEB) && npm run --silent build

lint-web: $(TYPESCRIPT_BUILT) ## Check the web client with prettier, tsc and eslint, and that its bundle is fresh
	cd $(WEB) && npm run --silent lint

test-web: build $(TYPESCRIPT_BUILT) ## Play the web client in headless Chromium against real servers
	@scripts/need chromium
	cd $(WEB) && npm test --silent
