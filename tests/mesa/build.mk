# Mesa's EU validator over spvgen's output: a sample in `check-more`, and all in `check-mesa`.
MESA_OBJECT := $(CACHE)/mesa/validator.o
MESA_VALIDATE := $(BUILD)/tests/mesa/validate

# Not remade when the script is merely newer, as it is after every checkout.
$(MESA_OBJECT):
	tests/mesa/build-validator $(@D)

$(MESA_VALIDATE): $(MESA_VALIDATE).o $(MESA_OBJECT) $(BUILD)/libsim.a
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections $^ $(LDLIBS) -o $@

.PHONY: check-mesa check-mesa-sample
downloads: $(MESA_OBJECT)
check-more: check-mesa-sample
check-mesa check-mesa-sample: $(BUILD)/spvgen $(MESA_VALIDATE) $(BUILD)/tests/mesa/witness.spv \
	| $(CORPUS_READY) $(INTEL_TOOLS_READY)

check-mesa-sample:
	@$(PYTEST) tests/mesa
	tests/mesa/run --sample 59

check-mesa:
	@$(PYTEST) tests/mesa
	tests/mesa/run
