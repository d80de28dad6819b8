# Tests of the simulator's executor, and its benchmark. Both assemble their programs with iga64.
SIM_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/sim/*_test.c))
SIM_ASSEMBLER = IGA64=$(INTEL_TOOLS)/bin/iga64

$(SIM_TESTS) $(BUILD)/tests/sim/speed: %: %.o $(BUILD)/tests/sim/rig.o $(BUILD)/libsim.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka -pthread -lm $(LDLIBS) -o $@

.PHONY: check-sim bench-sim
check: check-sim
check-sim: $(SIM_TESTS) | $(INTEL_TOOLS_READY)
	@set -e; for test in $^; do $(SIM_ASSEMBLER) $$test; done

bench-sim: $(BUILD)/tests/sim/speed | $(INTEL_TOOLS_READY)
	$(SIM_ASSEMBLER) $<
