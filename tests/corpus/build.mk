.PHONY: corpus
corpus: $(CORPUS_READY)

# make-corpus skips the modules that are there, so this is quick after a fresh checkout.
$(CORPUS_READY): tests/corpus/corpus.toml
	tests/corpus/make-corpus $(CORPUS)
	@touch $@

CHECK_CORPUS := tests/corpus/check-corpus
CORPUS_FAMILIES := skl bxt icllp dg2 mtl pvc bmg lnl ptl

.PHONY: check-corpus check-corpus-sample check-corpus-all
check: check-corpus
check-more: check-corpus-sample
check-corpus check-corpus-sample check-corpus-all: $(BUILD)/spvgen $(BUILD)/spvgen-check \
	| $(CORPUS_READY) $(INTEL_TOOLS_READY)

check-corpus:
	$(CHECK_CORPUS) tgllp

check-corpus-sample:
	$(CHECK_CORPUS) $(CORPUS_FAMILIES) --sample 7

check-corpus-all:
	$(CHECK_CORPUS) tgllp $(CORPUS_FAMILIES)

# Modules that applications build while they run. The first capture is slow.
CAPTURE_DEVICES ?= mtl dg2 bmg

.PHONY: captured-corpus check-captured
captured-corpus: test-runtime
	tests/corpus/capture-corpus $(CAPTURE_DEVICES)

check-captured: captured-corpus $(BUILD)/spvgen-check
	$(CHECK_CORPUS) --captured $(CAPTURE_DEVICES)
