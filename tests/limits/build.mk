.PHONY: check-limits
check: check-limits
check-limits: $(BUILD)/spvgen
	@$(PYTEST) tests/limits

# What binaries that the driver links, and a very large private buffer, do as they run.
.PHONY: check-linking
check: check-linking
check-linking: test-runtime
	@$(PYTEST) tests/device/test_linking.py tests/device/test_private_buffer.py
