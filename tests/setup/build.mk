$(BUILD)/tests/setup/libfaults.so: $(BUILD)/tests/setup/faults.o
	$(call LINK_SHARED,-ldl)

.PHONY: check-setup check-deb
check: check-setup
check-setup: $(BUILD)/spvgen runtime $(BUILD)/tests/setup/libfaults.so | $(INTEL_TOOLS_READY)
	$(PYTEST) tests/setup/test_doctor.py tests/setup/test_switch.py

# It needs root, for a mount namespace.
check-deb: deb
	$(PYTEST) tests/setup/test_package.py
