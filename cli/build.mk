CLI_OBJECTS := $(call objects_in,cli)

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

all: $(BUILD)/spvgen
