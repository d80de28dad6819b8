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
check-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done
