.PHONY: check-limits
check: check-limits
check-limits: $(BUILD)/spvgen
	@$(PYTEST) tests/limits
