# BENCH holds options for bench/run, as in `make bench-code BENCH='--device dg2 --match clblast'`.
BENCH ?=
BENCH_NEEDS := $(BUILD)/spvgen $(BUILD)/bench/measure $(BUILD)/bench/empty $(CORPUS_READY) \
	$(INTEL_TOOLS_READY)

$(BUILD)/bench/measure: $(BUILD)/bench/measure.o $(BUILD)/libspvgen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldl -pthread -o $@

$(BUILD)/bench/empty: $(BUILD)/bench/empty.o
	$(CC) $(CFLAGS) $(LDFLAGS) $(CLI_LDFLAGS) $^ -o $@

$(BUILD)/bench/own-kernels.O2.spv: bench/workloads/kernels.toml $(wildcard bench/workloads/*.cl)
	rm -f $(@D)/own-*
	tests/corpus/make-corpus $(@D) $<

.PHONY: bench bench-time bench-code bench-workloads bench-growth
bench: $(BENCH_NEEDS) $(BUILD)/bench/own-kernels.O2.spv test-runtime
	bench/run time code workloads held-out probes $(BENCH)

bench-time bench-code bench-growth: bench-%: $(BENCH_NEEDS)
	bench/run $* $(BENCH)

bench-workloads: $(BENCH_NEEDS) $(BUILD)/bench/own-kernels.O2.spv runtime
	bench/run workloads $(BENCH)

SUITE_TARGETS := $(addprefix bench-,probes sweep held-out applications esimd)
.PHONY: $(SUITE_TARGETS)
$(SUITE_TARGETS): bench-%: test-runtime
	bench/run $* $(BENCH)
bench-esimd: $(BUILD)/bench/measure

.PHONY: bench-docs check-counts
bench-docs:
	bench/summary
	bench/plot $(BUILD)/bench/tgllp.json docs/performance.svg

check-more: check-counts
check-counts: $(BUILD)/spvgen $(CORPUS_READY) | $(INTEL_TOOLS_READY)
	@bench/check-counts

$(BUILD)/bench/libhost-time.so: $(BUILD)/bench/host_time.o
	$(call LINK_SHARED,-ldl)

.PHONY: bench-first-result
bench-first-result: $(BUILD)/spvgen runtime $(BUILD)/bench/libhost-time.so | $(INTEL_TOOLS_READY)
	bench/first-result $(BENCH)
