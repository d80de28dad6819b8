# Tests of the simulator's decoder and of spvgen-check. `make calibrate` takes the whole corpus.
.PHONY: check-checker calibrate
check: check-checker
check-checker: $(BUILD)/spvgen-check | $(INTEL_TOOLS_READY) $(CORPUS_READY)
	tests/checker/fire-rules
	tests/checker/compare-decoder
	tests/checker/calibrate

calibrate: $(BUILD)/spvgen-check | $(INTEL_TOOLS_READY) $(CORPUS_READY)
	tests/checker/calibrate --all $(DEVICES)
