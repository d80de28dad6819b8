# Debug information, read back as a debugger would (docs/debugging.md).
.PHONY: check-debugging
check: check-debugging
check-debugging: test-runtime
	$(PYTEST) tests/debug
