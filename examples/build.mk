# `make demo DEVICE=bmg` picks another GPU.
DEVICE ?= tgllp
SAXPY := $(BUILD)/examples/saxpy

$(BUILD)/examples/run_saxpy: $(BUILD)/examples/run_saxpy.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lOpenCL -o $@

.PHONY: demo
demo: $(BUILD)/spvgen $(SAXPY).spv $(BUILD)/examples/run_saxpy runtime
	@printf '\n== The kernel\n' && cat examples/saxpy.cl
	@printf '\n== Its machine code\n'
	$(BUILD)/spvgen $(SAXPY).spv -d $(DEVICE) -S
	$(BUILD)/spvgen $(SAXPY).spv -d $(DEVICE) -o $(SAXPY).bin
	@printf "\n== A run through Intel's driver, on the virtual GPU\n"
	$(BUILD)/spvgen-run --device $(DEVICE) -- $(BUILD)/examples/run_saxpy $(SAXPY).bin
