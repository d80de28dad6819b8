# Tests that use spvgen as its users do. Debian's Python is the one that has the packages.
PYTEST = /usr/bin/python3 -B -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS)
COMMAND_TESTS := $(addprefix tests/cli/test_,usage.py insight.py marks.py input.py output.py \
	source.py zebin.py cache.py docs.py run_pass.py driver_needs.py)

.PHONY: check-cli check-symbols check-ocloc check-browser check-install
check: check-cli check-symbols
check-instrumented: check-cli
check-more: check-ocloc check-browser check-install

check-cli: $(BUILD)/spvgen test-modules
	@$(PYTEST) $(COMMAND_TESTS)

check-symbols: $(BUILD)/libspvgen.a $(BUILD)/$(SONAME) $(BUILD)/spvgen
	@$(PYTEST) tests/cli/test_symbols.py

$(BUILD)/tests/cli/invoke: $(BUILD)/tests/cli/invoke.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldl -o $@

check-ocloc: $(BUILD)/spvgen $(LIBOCLOC) $(BUILD)/tests/cli/invoke test-modules runtime \
		$(BUILD)/examples/run_saxpy | $(INTEL_TOOLS_READY)
	@$(PYTEST) tests/cli/test_ocloc.py tests/cli/test_libocloc.py

check-browser: $(BUILD)/spvgen test-modules
	@$(PYTEST) tests/cli/test_report.py

check-install: $(BUILD)/spvgen test-modules | $(INTEL_TOOLS_READY)
	@$(PYTEST) tests/cli/test_install.py
