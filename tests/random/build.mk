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
	$(RUN_RANDOM) --count 100 --each-setting

check-passes-off:
	$(RUN_RANDOM) --count 40 --each-pass-off

# Shows that the kernels, the host and the simulator are right, whatever spvgen does.
check-random-igc:
	$(RUN_RANDOM) --count 200 --compiler driver --driver system --without $(BEYOND_IGC)
	$(RUN_RANDOM) --count 200 --compiler driver --driver current --without $(BEYOND_IGC)
BEYOND_IGC := double,function-pointers,irreducible-flow,optimised

soak:
	$(RUN_RANDOM) --count $(SOAK_KERNELS) --vary 50
