CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/*.c))

# Loading the C library takes longer than compiling a small module, so link it in where possible.
HAS_STATIC_LIBC := $(findstring /,$(shell $(CC) -print-file-name=libc.a))
CLI_LDFLAGS ?= $(if $(findstring -fsanitize,$(CFLAGS) $(LDFLAGS)),,$(if $(HAS_STATIC_LIBC),-static))

$(BUILD)/spvgen: $(CLI_OBJECTS) $(BUILD)/libspvgen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(CLI_LDFLAGS) $^ -pthread $(LDLIBS) -o $@
