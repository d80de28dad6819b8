ACCURACY := $(BUILD)/tests/accuracy
ACCURACY_COMMON := $(addprefix $(ACCURACY)/,main.o catalogue.o references.o samples.o judge.o)

$(ACCURACY)/on-host: $(ACCURACY_COMMON) $(addprefix $(ACCURACY)/,on_host.o interpret.o hardware.o) \
		$(BUILD)/tests/libinternal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lmpfr -lm -o $@

$(ACCURACY)/on-device: $(ACCURACY_COMMON) $(ACCURACY)/on_device.o $(BUILD)/tests/libinternal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lmpfr -lOpenCL -lm -o $@

# The sweep is slow without the host's fused multiply-add.
$(ACCURACY)/swept.o: CPPFLAGS += -ffp-contract=off -march=native
$(ACCURACY)/sweep: $(addprefix $(ACCURACY)/,sweep.o swept.o hardware.o catalogue.o references.o) \
		$(BUILD)/tests/libinternal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lmpfr -lm -o $@

# $(call in_simulator,DEVICE,ERROR,SAMPLES,PATTERN)
in_simulator = $(BUILD)/spvgen-run --device $(1) --emulate-doubles --math-error $(2) -- \
	$(ACCURACY)/on-device $(3) '$(4)'
SWEEP_STRIDE ?= 1

.PHONY: check-accuracy check-routines check-accuracy-simulated sweep accuracy-doc
check: check-accuracy
check-instrumented: check-accuracy
check-more: check-routines check-accuracy-simulated

check-accuracy: $(ACCURACY)/on-host
	$< 500 >/dev/null

check-routines: $(BUILD)/builtins/translate $(ACCURACY)/sweep
	@$(PYTEST) tests/accuracy/test_routines.py
	$(ACCURACY)/sweep 16381 >/dev/null

check-accuracy-simulated: test-runtime $(ACCURACY)/on-device
	$(call in_simulator,$(DEVICE),random,128,*) >/dev/null

sweep: $(ACCURACY)/sweep
	$< $(SWEEP_STRIDE)

accuracy-doc: test-runtime $(addprefix $(ACCURACY)/,on-host on-device sweep)
	$(ACCURACY)/on-host 65536 >$(ACCURACY)/host.txt
	$(ACCURACY)/sweep 61 >$(ACCURACY)/sweep.txt
	set -e; for run in tgllp:high tgllp:low bmg:random; do \
		$(call in_simulator,$${run%:*},$${run#*:},2048,*); \
	done >$(ACCURACY)/simulator.txt
	tests/accuracy/tabulate $(addprefix $(ACCURACY)/,host.txt sweep.txt simulator.txt)
