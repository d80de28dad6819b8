# Tests that run programs through Intel's drivers. DEVICE picks the GPU where a target takes one.
DEVICE ?= tgllp
FAMILY_DEVICES := skl dg2 mtl pvc bmg lnl ptl
RUN_KERNELS := tests/device/run-kernels
RUN_PIGLIT := tests/device/run-piglit

# Libraries that make the execution tests cheap; harness.py puts them in place.
TEST_SHORTCUTS := $(addprefix $(BUILD)/tests/shortcuts/,libigdfcl.so.1 libigdfcl.so.2 libregex-cache.so)

$(BUILD)/tests/shortcuts/libigdfcl.so.%: $(BUILD)/tests/device/front_end_cache.o \
		$(SHORT_HEADERS_OBJECTS) \
		$(addprefix $(BUILD)/adapter/,cif.o buffer.o platform.o)
	$(call LINK_SHARED)

$(BUILD)/tests/shortcuts/libregex-cache.so: $(BUILD)/tests/device/regex_cache.o
	$(call LINK_SHARED)

$(BUILD)/tests/device/programs/level_zero: $(BUILD)/tests/device/programs/level_zero.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lze_loader -o $@

.PHONY: test-shortcuts test-runtime check-runtime check-kernels check-families check-piglit \
	conformance check-drop-in check-matrices check-applications check-sycl check-esimd \
	check-hardware
test-shortcuts: $(TEST_SHORTCUTS)
test-runtime: runtime test-shortcuts $(BUILD)/spvgen | $(INTEL_TOOLS_READY)

check: check-runtime check-kernels
check-more: check-families check-piglit

TEST_PROGRAMS := $(BUILD)/examples/saxpy.spv $(BUILD)/examples/run_saxpy \
	$(BUILD)/tests/device/programs/level_zero

check-runtime: test-runtime $(TEST_PROGRAMS)
	$(PYTEST) $(addprefix tests/device/test_,spvgen_run.py adapter.py binaries.py saved_programs.py assertions.py)
	$(PYTEST) tests/device/test_beside_igc.py tests/device/test_estimates.py
	$(PYTEST) tests/device/test_drop_in.py -k 'clinfo or level_zero'

check-drop-in: test-runtime $(TEST_PROGRAMS)
	$(PYTEST) tests/device/test_drop_in.py

check-kernels: test-runtime
	$(RUN_KERNELS) --device $(DEVICE) --run-options '--seed 1 --run-skipped-blocks'
	$(RUN_KERNELS) --device dg2 --run-options '--seed 1 --run-skipped-blocks' handles/ \
		--build-options='-spvgen-simd=32 -spvgen-registers=48'
	$(RUN_KERNELS) --device bmg handles/ chosen_images/

check-families: test-runtime
	@set -e; for device in $(FAMILY_DEVICES); do \
		$(RUN_KERNELS) --device $$device --optimised --sample 5; \
	done
	@set -e; for device in icllp glk; do $(RUN_KERNELS) --device $$device --sample 16; done

check-piglit: test-runtime
	$(RUN_PIGLIT) --device $(DEVICE) --sample 16

conformance: test-runtime
	$(RUN_PIGLIT) --device $(DEVICE) $(PIGLIT_FLAGS)

# check-families runs a sample of these.
check-matrices: test-runtime
	@set -e; for device in dg2 pvc bmg lnl ptl; do for compiler in spvgen driver; do \
		$(RUN_KERNELS) --device $$device --driver current --compiler $$compiler cooperative/ \
			matrix/ matrix_flow/ networks/ blocks_2d/ triton/; \
	done; done

check-applications: test-runtime
	$(PYTEST) tests/device/test_applications.py --device=$(DEVICE)

check-esimd: test-runtime
	$(PYTEST) tests/device/test_esimd.py tests/device/test_esimd_calls.py

check-sycl: test-runtime
	$(PYTEST) tests/device/test_sycl.py --device=$(DEVICE)

check-hardware: runtime test-shortcuts
	tests/device/run-on-hardware
