# The litmus tests of the memory model. LITMUS_DEVICES picks the GPUs.
LITMUS_DEVICES ?= skl icllp tgllp dg2 mtl arl pvc bmg lnl ptl
LITMUS_SAMPLE := '__device__(fence_)?release_acquire__' '__work_item__acq_rel__' '__device__relaxed__'

.PHONY: check-litmus check-litmus-sample
check: check-litmus-sample

# IGC's code goes first: a failure there is the simulator's.
check-litmus: test-runtime
	@set -e; for device in $(LITMUS_DEVICES); do for compiler in driver spvgen; do \
		tests/litmus/run --device $$device --compiler $$compiler; \
	done; done
	@set -e; for device in $(filter dg2 mtl bmg ptl,$(LITMUS_DEVICES)); do \
		for policy in write-bypass uncached write-back; do for compiler in driver spvgen; do \
			tests/litmus/run --device $$device --compiler $$compiler --l1-policy $$policy \
				--seeds 1 $(LITMUS_SAMPLE); \
		done; done; \
	done

check-litmus-sample: test-runtime
	@set -e; for device in skl tgllp dg2 mtl bmg ptl; do \
		tests/litmus/run --device $$device --seeds 1 $(LITMUS_SAMPLE); \
	done
