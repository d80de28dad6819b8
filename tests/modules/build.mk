# Modules for the tests of the library and the command line.
TEST_MODULES := $(patsubst %,$(BUILD)/%.spv,$(basename \
	$(wildcard tests/modules/*.cl tests/modules/*.spvasm))) $(BUILD)/examples/saxpy.spv

$(BUILD)/tests/modules/%.spv: tests/modules/%.spvasm
	@mkdir -p $(@D)
	spirv-as --target-env spv1.2 $< -o $@

.PHONY: test-modules
test-modules: $(TEST_MODULES)
