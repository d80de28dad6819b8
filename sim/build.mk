# The simulator's library, and the static rule checker on top of it.
SIM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard sim/*.c))

$(BUILD)/libsim.a: $(SIM_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/spvgen-check: $(BUILD)/sim/check/main.o $(BUILD)/libsim.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@
