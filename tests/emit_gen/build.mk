# These unit tests hold the back end's output against iga64 and the simulator's rule checker.
EMIT_GEN_TESTS := $(filter $(BUILD)/tests/emit_gen/% $(BUILD)/tests/regalloc/%,$(UNIT_TESTS))

$(EMIT_GEN_TESTS): $(BUILD)/tests/emit_gen/harness.o $(BUILD)/tests/emit_gen/allocated.o \
	$(BUILD)/libsim.a
$(EMIT_GEN_TESTS): LDLIBS += $(BUILD)/tests/libinternal.a
check-unit: | $(INTEL_TOOLS_READY)
