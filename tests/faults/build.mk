.PHONY: planted-faults check-fault-list
planted-faults:
	tests/faults/plant

check: check-fault-list
check-fault-list:
	tests/faults/plant --match
