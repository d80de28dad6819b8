# These use spvgen.h alone, and link the library as it is installed.
API_TESTS := $(addprefix $(BUILD)/tests/api/,interface requests results failures concurrency)

$(API_TESTS): %: %.o $(BUILD)/tests/api/fixture.o $(BUILD)/libspvgen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka -lm -pthread $(LDLIBS) -o $@

.PHONY: check-api check-concurrency
check check-instrumented: check-api
check-api: $(API_TESTS) | test-modules
	@set -e; for test in $^; do $$test; done

check-concurrency: $(BUILD)/tests/api/concurrency | test-modules
	@$<
