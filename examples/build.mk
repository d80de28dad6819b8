# `make demo DEVICE=bmg` picks another GPU.
DEVICE ?= tgllp
SAXPY := $(BUILD)/examples/saxpy

$(BUILD)/examples/run_saxpy: $(BUILD)/examples/run_saxpy.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lOpenCL -o $@

show_and_run = echo '$$ $(1)' && $(1)

.PHONY: demo demo-banner
demo-banner:
	@echo '== Building the compiler and the virtual GPU (V=1 shows the commands)'

demo: demo-banner $(BUILD)/spvgen $(SAXPY).spv $(BUILD)/examples/run_saxpy runtime
	@printf '\n== The kernel\n' && cat examples/saxpy.cl
	@printf '\n== Its machine code\n'
	@$(call show_and_run,$(BUILD)/spvgen $(SAXPY).spv -d $(DEVICE) -S)
	@printf "\n== A run through Intel's driver, on the virtual GPU\n"
	@$(call show_and_run,$(BUILD)/spvgen $(SAXPY).spv -d $(DEVICE) -o $(SAXPY).bin)
	@$(call show_and_run,$(BUILD)/spvgen-run --device $(DEVICE) -- $(BUILD)/examples/run_saxpy $(SAXPY).bin)
