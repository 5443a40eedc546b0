.PHONY: lint-deploy test-deploy deny stubs check-stubs api-docs check-api-docs

LANGUAGES ?= csharp go java python typescript
DEPLOY_TOOLS := docker-compose etcd helm kube-apiserver kubectl nginx postgres promtool redis-server traefik
API_REFERENCE := $(WITH_PYTHON) set -o pipefail && buf build proto -o - | python deploy/api_reference.py

lint-deploy: python-tools ## Check the chart, the workflow and the Python in deploy/
	@scripts/need helm actionlint shellcheck
	helm lint --quiet --strict deploy/helm/parlor
	actionlint .github/workflows/*.yaml
	@$(WITH_PYTHON) cd deploy && ruff format --check && ruff check \
		&& mypy api_reference.py $(filter-out tests/test_%,$(patsubst deploy/%,%,$(wildcard deploy/tests/*.py)))

# Much of a test is waiting, for a drain or a heartbeat, so more tests run side by side than there are cores in CI.
test-deploy: build python-tools ## Install the chart on a real API server, and run it and Compose as processes (Linux)
	@scripts/need $(DEPLOY_TOOLS)
	@$(WITH_PYTHON) cd deploy && pytest --quiet --numprocesses 4 --dist loadgroup $(ARGS)

deny: ## Check the dependencies' licences, duplicates and sources
	@scripts/need cargo-deny
	cargo fetch --locked --quiet
	cargo-deny --frozen check --hide-inclusion-graph licenses bans sources

stubs: .tools/python/ready ## Generate stubs into dist/stubs; pick some with LANGUAGES="go java"
	@$(WITH_PYTHON) deploy/stubs $(LANGUAGES)

# Names that suit buf and Rust can still collide in these languages.
check-stubs: ## Check that protoc can generate Java and C# from the protos
	@scripts/need protoc
	out=$$(mktemp -d) && trap 'rm -rf "$$out"' EXIT \
		&& protoc -I proto --java_out="$$out" --csharp_out="$$out" --csharp_opt=base_namespace= $$(find proto -name '*.proto')

api-docs: .tools/python/ready ## Write docs/api.md from the protos
	@scripts/need buf
	@$(API_REFERENCE) > .tools/api.md && mv .tools/api.md docs/api.md

check-api-docs: .tools/python/ready ## Check that docs/api.md is fresh
	@scripts/need buf
	@$(API_REFERENCE) | diff -u docs/api.md - || { echo 'docs/api.md is stale: run `make api-docs`' >&2; exit 1; }
