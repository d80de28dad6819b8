# The reader, on modules in SPIR-V assembly. tests/device/kernels executes what it makes.
$(BUILD)/tests/frontend_spirv/support_page: %: %.o $(BUILD)/tests/libinternal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -pthread $(LDLIBS) -o $@

$(BUILD)/support.md: $(BUILD)/tests/frontend_spirv/support_page docs/support.md
	$< <docs/support.md >$@

.PHONY: check-reader check-producers support-page
check check-instrumented: check-reader
check-reader: $(BUILD)/spvgen $(BUILD)/support.md
	@diff -u docs/support.md $(BUILD)/support.md || { echo 'run `make support-page`'; exit 1; }
	@$(PYTEST) $(addprefix tests/frontend_spirv/test_,refusals.py memory.py symbols_and_hints.py \
		assumptions.py imports.py extension_operands.py floats.py cooperative_matrices.py \
		inline_assembly.py esimd_regions.py)

support-page: $(BUILD)/support.md
	cp $< docs/support.md

# HIP, and the corpus through LLVM's own SPIR-V back end.
check-producers: $(BUILD)/spvgen $(BUILD)/spvgen-check $(CORPUS_READY)
	@$(PYTEST) tests/frontend_spirv/test_producers.py
	tests/corpus/make-corpus --back-end $(CORPUS)
	tests/corpus/check-corpus --back-end --quick tgllp
