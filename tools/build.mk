# What is fetched into $(CACHE), and the checks on the sources themselves.

$(INTEL_TOOLS_READY):
	tools/current-intel-tools $(INTEL_TOOLS)

# Debian 12 has no ruff.
RUFF ?= $(or $(shell command -v ruff),$(CACHE)/ruff/bin/ruff)
$(CACHE)/ruff/bin/ruff:
	micromamba create --quiet --yes --prefix $(CACHE)/ruff --channel conda-forge ruff=0.14

.PHONY: downloads lint format
downloads: $(INTEL_TOOLS_READY) $(CORPUS_READY)

# `make lint FILES='a.c b.py'` checks only those. clang-tidy needs the generated headers.
lint: $(if $(FILES),,all) | $(RUFF)
	@RUFF=$(RUFF) tools/lint '$(INCLUDES)' $(FILES)

format:
	clang-format -i $$(git ls-files '*.[ch]')

include tools/packaging/build.mk
