# Every tests/FOLDER/NAME_test.c for a library folder is a cmocka program on the library's objects.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard $(LIB_FOLDERS:%=tests/%/*_test.c)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))

# Archives, so that a test links only what it uses.
$(BUILD)/tests/libinternal.a: $(LIB_OBJECTS) $(TEST_SUPPORT)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcsT $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/libinternal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka -lm -pthread $(LDLIBS) -o $@

.PHONY: check-unit
check: check-unit
check-instrumented: check-unit
check-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

# Suites join `check` (what every change should pass), `check-more` (slower, or in need of large
# packages) and `check-instrumented` (repeated under sanitizers, so without Intel's driver).
.PHONY: check-more check-instrumented check-address check-threads
check-more:

SANITIZED_CFLAGS := -DSANITIZED -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all
# A finding must not look like the status of a refused input. gcc warns falsely about checked code.
check-address:
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	$(MAKE) INSTALL_PACKAGES=no BUILD=$(BUILD)/address WARNINGS=-w \
		CFLAGS='$(SANITIZED_CFLAGS) -fsanitize=address,undefined' check-instrumented

# This build is also the one from another compiler, whose output must be the same.
check-threads: $(BUILD)/spvgen $(CORPUS_READY)
	@$(MAKE) INSTALL_PACKAGES=no BUILD=$(BUILD)/threads CC='$(CLANG)' \
		CFLAGS='$(SANITIZED_CFLAGS) -fsanitize=thread' check-concurrency $(BUILD)/threads/spvgen
	@$(PYTEST) tests/cli/test_builds.py
