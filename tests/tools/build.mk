# Tests of the checks on the sources.
.PHONY: check-tools
check: check-tools
check-tools:
	$(PYTEST) tests/tools
