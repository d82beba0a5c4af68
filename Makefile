PYTHON ?= python3
BIN := .venv/bin
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/journeyman
NEO4J := $(CACHE)/neo4j-5.26.30
AXE := $(CACHE)/axe-core-4.14.1
ADF := $(CACHE)/adf-schema-57.7.22
OCTOKIT := $(CACHE)/octokit-openapi-24.0.0
TEAMS := $(CACHE)/teams-manifest-1.1.2
OIDC := $(CACHE)/oidc-provider-9.16.1
MCP := $(CACHE)/mcp-client-2.6.0
HELM := $(CACHE)/helm-4.2.0
LLAMA := $(CACHE)/llama.cpp-9222

.PHONY: bench local-model chaos mutants demo test lint check models neo4j axe adf octokit oidc-provider mcp-client helm lock shapes reference pictures

demo: .venv/installed
	@$(BIN)/journeyman demo

test: .venv/installed
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

check: lint test

# The speed table. LOCOMO is a folder of conversations, and ARGS picks rows. All of them take hours.
bench: .venv/installed .venv-bench/installed neo4j
	$(BIN)/python -m benchmarks.speed $(LOCOMO) $(ARGS)

# Mail through a real server while faults strike, on each engine. It needs Dovecot. ARGS may set --seed and --messages.
# Each run has its own ports and folders, so `make chaos -j 2 -O` runs both at once.
.PHONY: chaos-sqlite chaos-neo4j
chaos: chaos-sqlite chaos-neo4j
chaos-neo4j: neo4j
chaos-sqlite chaos-neo4j: chaos-%: models
	$(BIN)/python -m tests.chaos --engine $* $(ARGS)

# The everyday benchmark through a small real chat model. It fails if more replies are wrong than with none.
# It needs micromamba. ARGS may set --model, --companies or -v.
local-model: .venv/installed $(LLAMA)/bin/llama-server
	$(BIN)/python -m benchmarks.local_model $(LLAMA) $(ARGS)

$(LLAMA)/bin/llama-server:
	micromamba create -q -y -p $(LLAMA) -c conda-forge 'llama.cpp=9222=cpu*'

# Breaks each policy rule in turn, and fails if no test notices. ARGS may set --mutants TEXT, --survivors or -v.
mutants: .venv/installed
	$(BIN)/python -m tests.mutants $(ARGS)

.venv-bench/installed: .venv/installed
	$(BIN)/uv venv -q --clear -p $(BIN)/python .venv-bench
	$(BIN)/uv pip install -q -p .venv-bench mem0ai==2.2.1 fastembed==0.10.0 pystemmer
	touch $@

# The built-in models, which the tests use. They are downloaded and prepared once.
models: .venv/installed
	$(BIN)/journeyman model fetch

# The Neo4j server that the tests start. It needs Maven and Java 17.
neo4j: $(NEO4J)/resolved

$(NEO4J)/resolved:
	mvn -B -q -f harness/services/neo4j.pom.xml dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=$(NEO4J)
	touch $@

# The accessibility checker for the console's tests. It needs npm.
axe: $(AXE)/axe.min.js

$(AXE)/axe.min.js:
	mkdir -p $(AXE)
	cd $(AXE) && tar xzf $$(npm pack -s --no-update-notifier axe-core@4.14.1) --strip-components=1 package/axe.min.js

# Atlassian's schema for rich text, which the tests' documents are held to. It needs npm.
adf: $(ADF)/full.json

$(ADF)/full.json:
	mkdir -p $(ADF)
	cd $(ADF) && pack=$$(npm pack -s --no-update-notifier @atlaskit/adf-schema@57.7.22) \
		&& tar xzf $$pack --strip-components=3 package/json-schema/v1/full.json && rm $$pack

# GitHub's description of its API, which the tests' stand-in is held to. It needs npm.
octokit: $(OCTOKIT)/api.github.com.json

$(OCTOKIT)/api.github.com.json:
	mkdir -p $(OCTOKIT)
	cd $(OCTOKIT) && pack=$$(npm pack -s --no-update-notifier @octokit/openapi@24.0.0) \
		&& tar xzf $$pack --strip-components=2 package/generated/api.github.com.json && rm $$pack

# Microsoft's schemas for a Teams app's manifest, which ours is held to. It needs npm.
.PHONY: teams-manifest
teams-manifest: $(TEAMS)/unpacked

$(TEAMS)/unpacked:
	mkdir -p $(TEAMS)
	cd $(TEAMS) && pack=$$(npm pack -s --no-update-notifier @microsoft/app-manifest@1.1.2) \
		&& tar xzf $$pack --strip-components=4 package/build/json-schemas/teams && rm $$pack
	touch $@

# A certified OpenID provider, which the tests sign in through. It needs npm.
oidc-provider: $(OIDC)/installed

$(OIDC)/installed:
	mkdir -p $(OIDC)
	npm install -s --prefix $(OIDC) --ignore-scripts --no-audit --no-fund --no-update-notifier oidc-provider@9.16.1
	touch $@

# The MCP TypeScript SDK's client, which the tests connect with. It needs npm.
mcp-client: $(MCP)/installed

$(MCP)/installed:
	mkdir -p $(MCP)
	npm install -s --prefix $(MCP) --ignore-scripts --no-audit --no-fund --no-update-notifier @modelcontextprotocol/client@2.6.0
	touch $@

# Helm, for the chart's tests. It needs micromamba.
helm: $(HELM)/bin/helm

$(HELM)/bin/helm:
	micromamba create -q -y -p $(HELM) -c conda-forge kubernetes-helm=4.2.0

# Rewrites the catalog of secrets' shapes from Kingfisher's latest rules. Run it before each release.
shapes: .venv/installed
	$(BIN)/uv run -q --no-project --isolated -p $(BIN)/python --upgrade --with kingfisher-secret-scanner journeyman/redacting/catalog/export.py

# Rewrites the manual's pages on commands and settings from the code.
reference: .venv/installed
	$(BIN)/python -m scripts.reference

# Takes the README's pictures from a fresh demo. It needs Chromium.
pictures: .venv/installed
	$(BIN)/python -m scripts.pictures

lock: .venv/installed
	$(BIN)/uv pip compile -q pyproject.toml --extra ocr --group dev --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Journeyman needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -c requirements.lock uv
	$(BIN)/uv pip install -q --compile-bytecode -p .venv -r requirements.lock -e .
	$(BIN)/python -m compileall -q journeyman
	touch $@
