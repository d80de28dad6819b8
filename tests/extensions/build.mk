# All that the drivers advertise. `make check-extensions` takes every function on every family, or
# on the DEVICE:DRIVER pairs in SETUPS.
.PHONY: check-extensions check-extensions-sample
check-more: check-extensions-sample
check-extensions-sample: test-runtime
	tests/extensions/walk --sample 50 skl:system bmg:current
	$(PYTEST) tests/extensions -k spvgen

check-extensions: test-runtime
	tests/extensions/walk $(SETUPS)
	$(PYTEST) tests/extensions
