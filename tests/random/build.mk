# Random kernels, compared with the host: a sample in `make check`, and many in `make soak`.
RANDOM_COMPARE := $(BUILD)/tests/random/compare

$(RANDOM_COMPARE): $(addprefix $(BUILD)/tests/random/,compare.o host.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $^ -lOpenCL -lm $(LDLIBS) -o $@

RUN_RANDOM := tests/random/run
RUN_CASES := tests/random/run-cases
SOAK_KERNELS ?= 20000

.PHONY: check-random check-passes-off check-random-igc soak
check: check-random
check-more: check-passes-off
check-random check-passes-off check-random-igc soak: $(BUILD)/spvgen test-runtime $(RANDOM_COMPARE)

check-random:
	$(RUN_RANDOM) --count 60 --each-setting
	$(RUN_RANDOM) --first 5000 --count 10 --each-setting
	$(RUN_RANDOM) --first 8000 --count 20 --device bmg
	$(RUN_RANDOM) --first 11000 --count 20 --device bmg
	$(RUN_RANDOM) --first 20000 --count 10 --device tgllp
	$(RUN_CASES) --run-options '--seed 1 --run-skipped-blocks'
	$(RUN_CASES) --device bmg

check-passes-off:
	$(RUN_RANDOM) --count 40 --each-pass-off

# Shows that the kernels, the host and the simulator are right, whatever spvgen does.
WITH_IGC := --compiler driver --count 220 --known-igc-failures \
	--without double,function-pointers,irreducible-flow,optimised
HARDER_WITH_IGC := --compiler driver --first 1000 --count 30 --known-igc-failures
check-random-igc:
	$(RUN_RANDOM) $(WITH_IGC) --driver current
	$(RUN_RANDOM) $(WITH_IGC) --driver system
	@set -ex; for driver in current system; do \
		$(RUN_CASES) --compiler driver --driver $$driver; \
		$(RUN_RANDOM) $(HARDER_WITH_IGC) --driver $$driver --without double,function-pointers,optimised; \
	done
	@set -ex; for device in mtl pvc bmg ptl; do \
		$(RUN_RANDOM) $(HARDER_WITH_IGC) --driver current --device $$device --without function-pointers; \
	done

soak:
	$(RUN_RANDOM) --count $(SOAK_KERNELS) --vary 50
