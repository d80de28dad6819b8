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

.PHONY: check-accuracy
check: check-accuracy
check-accuracy: $(ACCURACY)/on-host
	$< 2000 >/dev/null
