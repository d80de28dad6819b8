VERSION := $(shell sed -n 's/^.define SPVGEN_VERSION "\(.*\)"/\1/p' include/spvgen.h)
SONAME := libspvgen.so.0

# The compile cache must miss after any change to the compiler, released or not.
LIB_SOURCES := $(sort $(shell find include $(wildcard $(LIB_FOLDERS)) -type f \
	\( -name '*.[ch]' -o -name '*.def' -o -name '*.inc' \)))
$(BUILD)/generated/build_id.h: $(LIB_SOURCES)
	@mkdir -p $(@D)
	@printf '#define BUILD_ID "%.32s"\n' "$$(cat $^ | sha256sum)" >$@
$(BUILD)/api/catalogue.o: $(BUILD)/generated/build_id.h

# One object whose hidden symbols are made local, so that only spvgen_ names can clash with the host's.
$(BUILD)/libspvgen.o: $(LIB_OBJECTS)
	$(LD) -r $^ -o $@
	$(OBJCOPY) --localize-hidden $@

$(BUILD)/libspvgen.a: $(BUILD)/libspvgen.o
	rm -f $@
	$(AR) rcsD $@ $^

$(BUILD)/$(SONAME): $(BUILD)/libspvgen.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) $^ -pthread -o $@

all: $(BUILD)/libspvgen.a
