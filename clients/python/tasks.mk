.PHONY: lint-python test-python python-tools

# Commands after this prefix find ruff, mypy and pytest, and can import the client from the checkout.
WITH_PYTHON := export PATH="$(CURDIR)/.tools/python/bin:$$PATH" PYTHONPATH="$(CURDIR)/clients/python/src" &&

.tools/python/ready: clients/python/requirements-dev.txt
	python3 -m venv --clear .tools/python
	.tools/python/bin/pip install --quiet --requirement $<
	@touch $@

python-tools: .tools/python/ready
	@$(WITH_PYTHON) python clients/python/generate_stubs.py clients/python/src

lint-python: python-tools ## Check the Python client with ruff and mypy
	@$(WITH_PYTHON) cd clients/python && ruff format --check && ruff check && mypy src examples *.py

test-python: build .tools/python/ready ## Install the Python client outside the checkout, and play every game with it
	@$(WITH_PYTHON) pytest --quiet --tb=short --timeout 300 clients/python/build_tests
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && python3 -m venv "$$fresh/env" \
		&& "$$fresh/env/bin/pip" install --quiet -c clients/python/requirements-dev.txt ./clients/python pytest pytest-timeout \
		&& cp -R clients/python/examples clients/python/tests "$$fresh" && cd "$$fresh" \
		&& env/bin/pytest --quiet --tb=short --timeout 300 tests
