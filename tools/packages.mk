# Goals that test or measure first install the packages that they lack; a plain `make` never does.
# It happens while the makefiles are read, so that nothing in a parallel build can come before it.
# INSTALL_PACKAGES=no turns it off.

goal_needs = $(if $(filter $(1),$(MAKECMDGOALS)),$(2))
PACKAGE_GROUPS := $(sort \
	$(call goal_needs,demo,build demo) \
	$(call goal_needs,check% conformance calibrate planted-faults soak bench% corpus,build demo test) \
	$(call goal_needs,fuzz%,build demo test sanitize) \
	$(call goal_needs,lint%,build demo test lint) \
	$(call goal_needs,check-browser check-more,browser) \
	$(call goal_needs,check-threads,sanitize) \
	$(call goal_needs,check-applications bench-first-result,apps) \
	$(call goal_needs,check-producers,producer) \
	$(call goal_needs,deb check-deb,build demo package) \
	$(call goal_needs,bench-docs,plot))
IS_DRY_RUN := $(findstring n,$(firstword -$(MAKEFLAGS)))

ifneq ($(and $(PACKAGE_GROUPS),$(filter-out no,$(or $(INSTALL_PACKAGES),yes))),)
ifeq ($(IS_DRY_RUN),)
$(shell tools/install-packages $(PACKAGE_GROUPS))
ifneq ($(.SHELLSTATUS),0)
$(error the packages could not be installed; INSTALL_PACKAGES=no goes on without them)
endif
endif
endif

# One clear message instead of an error from each file.
$(LIB_OBJECTS): | $(BUILD)/headers-found
$(BUILD)/headers-found:
	@$(CC) $(CPPFLAGS) -E -include xxhash.h -include spirv/unified1/spirv.h -x c - </dev/null >/dev/null || \
		{ echo "spvgen needs SPIRV-Headers and xxHash: run tools/install-packages build" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@
