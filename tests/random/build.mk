# Random kernels, compared with the host: a sample in `make check`, and many in `make soak`.
RANDOM_COMPARE := $(BUILD)/tests/random/compare

$(RANDOM_COMPARE): $(addprefix $(BUILD)/tests/random/,compare.o host.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $^ -lOpenCL -lm $(LDLIBS) -o $@

RUN_RANDOM := tests/random/run
SOAK_KERNELS ?= 20000

.PHONY: check-random check-passes-off check-random-igc soak
check: check-random
check-more: check-passes-off
check-random check-passes-off check-random-igc soak: $(BUILD)/spvgen test-runtime $(RANDOM_COMPARE)

check-random:
	$(RUN_RANDOM) --count 60 --each-setting

check-passes-off:
	$(RUN_RANDOM) --count 40 --each-pass-off

# Shows that the kernels, the host and the simulator are right, whatever spvgen does.
WITH_IGC := --compiler driver --count 220 --known-igc-failures \
	--without double,function-pointers,irreducible-flow,optimised
check-random-igc:
	$(RUN_RANDOM) $(WITH_IGC) --driver current
	$(RUN_RANDOM) $(WITH_IGC) --driver system

soak:
	$(RUN_RANDOM) --count $(SOAK_KERNELS) --vary 50
