# Libraries that make the execution tests cheap; harness.py puts them in place.
TEST_SHORTCUTS := $(addprefix $(BUILD)/tests/shortcuts/,libigdfcl.so.1 libigdfcl.so.2 libregex-cache.so)

$(BUILD)/tests/shortcuts/libigdfcl.so.%: $(BUILD)/tests/device/front_end_cache.o \
		$(addprefix $(BUILD)/adapter/,cif.o buffer.o platform.o)
	$(call LINK_SHARED)

$(BUILD)/tests/shortcuts/libregex-cache.so: $(BUILD)/tests/device/regex_cache.o
	$(call LINK_SHARED)

.PHONY: test-shortcuts
test-shortcuts: $(TEST_SHORTCUTS)
