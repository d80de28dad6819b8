CLI_OBJECTS := $(call objects_in,cli,cli/front_end/% cli/libocloc/% cli/setup/%)

# Loading the C library takes longer than compiling a small module, so link it in where possible.
HAS_STATIC_LIBC := $(findstring /,$(shell $(CC) -print-file-name=libc.a))
CLI_LDFLAGS ?= $(if $(findstring -fsanitize,$(CFLAGS) $(LDFLAGS)),,$(if $(HAS_STATIC_LIBC),-static))

$(BUILD)/spvgen: $(CLI_OBJECTS) $(BUILD)/libspvgen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(CLI_LDFLAGS) $^ -pthread $(LDLIBS) -o $@

# The report's page.html, page.css and page.js, as the strings report_html, report_css and report_js.
$(BUILD)/generated/report_page.h: $(wildcard cli/report/page.*)
	@mkdir -p $(@D)
	@for part in $^; do \
		echo "static const unsigned char report_$${part##*.}[] = {"; \
		od -An -v -tu1 $$part | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; \
	done >$@
$(BUILD)/cli/report/report.o: $(BUILD)/generated/report_page.h

EXCHANGE_OBJECTS := $(call objects_in,cli/exchange)
FRONT_END := $(BUILD)/runtime/spvgen-front-end
# In a folder of its own, so that only a program that is pointed there takes it for Intel's.
LIBOCLOC := $(BUILD)/runtime/ocloc/libocloc.so

$(FRONT_END): $(call objects_in,cli/front_end) $(SHORT_HEADERS_OBJECTS) $(EXCHANGE_OBJECTS) \
		$(addprefix $(BUILD)/cli/,support/buffer.o support/messages.o opencl_elf.o)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldl -pthread $(LDLIBS) -o $@

$(LIBOCLOC): $(call objects_in,cli/libocloc) $(EXCHANGE_OBJECTS)
	$(call LINK_SHARED,-ldl -Xlinker -soname=$(@F))

$(BUILD)/spvgen: | $(FRONT_END)
all: $(BUILD)/spvgen
all runtime: $(LIBOCLOC)

runtime: $(BUILD)/runtime/spvgen-setup
$(BUILD)/runtime/spvgen-setup: $(call objects_in,cli/setup) \
		$(addprefix $(BUILD)/cli/support/,buffer.o files.o messages.o) $(BUILD)/libspvgen.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldl -pthread $(LDLIBS) -o $@
