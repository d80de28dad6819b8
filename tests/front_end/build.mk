# SAMPLE=N has the long comparison take every Nth source.
.PHONY: check-front-end check-front-end-sources
check: check-front-end
check-front-end: runtime | $(INTEL_TOOLS_READY)
	$(PYTEST) tests/front_end/test_same_results.py

check-front-end-sources: runtime $(CORPUS_READY) | $(INTEL_TOOLS_READY)
	SAMPLE=$(SAMPLE) $(PYTEST) -s tests/front_end/test_many_sources.py
