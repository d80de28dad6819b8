# Random kernels, compared with the host: a sample in `make check`, and many in `make soak`.
RANDOM_COMPARE := $(BUILD)/tests/random/compare

$(RANDOM_COMPARE): $(addprefix $(BUILD)/tests/random/,compare.o host.o) $(BUILD)/libsim.a
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $^ -lOpenCL -lm $(LDLIBS) -o $@
