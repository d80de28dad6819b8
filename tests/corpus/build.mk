.PHONY: corpus
corpus: $(CORPUS_READY)

# make-corpus skips the modules that are there, so this is quick after a fresh checkout.
$(CORPUS_READY): tests/corpus/corpus.toml
	tests/corpus/make-corpus $(CORPUS)
	@touch $@
