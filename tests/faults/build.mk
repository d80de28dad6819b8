.PHONY: planted-faults
planted-faults:
	tests/faults/plant
