# The web client. Its bundle is committed, so only those who change it, or the protos, need Node.

WEB := clients/web

.PHONY: web lint-web test-web web-stubs

web: web-stubs ## Build the web client into crates/server/web-bundle
	cd $(WEB) && npm run --silent build

lint-web: web-stubs ## Check the web client with prettier, tsc and eslint, and that its bundle is fresh
	cd $(WEB) && npm run --silent lint

test-web: build web-stubs ## Play the web client in headless Chromium against real servers
	@scripts/need chromium
	cd $(WEB) && npm test --silent

web-stubs: $(WEB)/node_modules/.package-lock.json
	@scripts/need node
	cd $(WEB) && npm run --silent stubs

$(WEB)/node_modules/.package-lock.json: $(WEB)/package-lock.json
	@scripts/need node
	cd $(WEB) && npm ci --ignore-scripts
