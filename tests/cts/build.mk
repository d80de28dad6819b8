# Khronos's OpenCL CTS. CTS names a checkout that has been built; CTS_FLAGS go to tests/cts/run.
.PHONY: check-cts
check-cts: $(if $(CTS),test-runtime)
	$(if $(CTS),,$(error check-cts needs CTS=PATH, a checkout of KhronosGroup/OpenCL-CTS that has been built as its README says))
	tests/cts/run '$(CTS)' --device $(DEVICE) $(CTS_FLAGS)

.PHONY: check-cts-runner
check: check-cts-runner
check-cts-runner: test-runtime
	$(PYTEST) tests/cts/test_runner.py
