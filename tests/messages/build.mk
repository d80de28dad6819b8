# The comparison of spvgen's messages with IGC's. `make check-messages` takes the whole matrix.
.PHONY: check-messages check-messages-sample
check: check-messages-sample
check-messages-sample: $(BUILD)/spvgen $(BUILD)/spvgen-check | $(INTEL_TOOLS_READY)
	tests/messages/compare --sample

check-messages: $(BUILD)/spvgen $(BUILD)/spvgen-check | $(INTEL_TOOLS_READY)
	tests/messages/compare $(DEVICES)
