# The simulator's library, and the static rule checker on top of it.
SIM_OBJECTS := $(call objects_in,sim,sim/device/% sim/check/main.c)

$(BUILD)/libsim.a: $(SIM_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/spvgen-check: $(BUILD)/sim/check/main.o $(BUILD)/libsim.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

include sim/device/build.mk
