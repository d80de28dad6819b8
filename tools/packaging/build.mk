PREFIX ?= /usr/local
STAGED = $(DESTDIR)$(PREFIX)
ARCHIVE := $(BUILD)/spvgen-$(VERSION).tar.gz

# The dynamic loader does not search a private prefix, so programs must be told of it.
comma := ,
RUN_PATH = $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir})
ABSOLUTE_PREFIX = $(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX)

$(BUILD)/spvgen.1: tools/packaging/manual.awk $(BUILD)/spvgen
	{ $(BUILD)/spvgen --help && echo @ocloc && $(BUILD)/spvgen compile --help; } | \
		awk -v version=$(VERSION) -f $< >$@

.PHONY: install install-runtime uninstall dist deb
install: $(BUILD)/spvgen $(BUILD)/libspvgen.a $(BUILD)/$(SONAME) $(BUILD)/spvgen.1 $(LIBOCLOC)
	install -D $(BUILD)/spvgen '$(STAGED)/bin/spvgen'
	install -D -t '$(STAGED)/lib/spvgen' $(FRONT_END)
	install -D -m 644 -t '$(STAGED)/lib/spvgen/ocloc' $(LIBOCLOC)
	install -D -m 644 include/spvgen.h '$(STAGED)/include/spvgen.h'
	install -D -m 644 $(BUILD)/libspvgen.a '$(STAGED)/lib/libspvgen.a'
	install -D -m 644 $(BUILD)/$(SONAME) '$(STAGED)/lib/$(SONAME)'
	ln -sf $(SONAME) '$(STAGED)/lib/libspvgen.so'
	{ printf 'prefix=%s\n' '$(ABSOLUTE_PREFIX)' | sed 's/ /\\ /g' && \
		sed 's/@VERSION@/$(VERSION)/; s/@RUN_PATH@/$(RUN_PATH)/' tools/packaging/spvgen.pc.in; } | \
		install -D -m 644 /dev/stdin '$(STAGED)/lib/pkgconfig/spvgen.pc'
	install -D -m 644 -t '$(STAGED)/lib/cmake/spvgen' tools/packaging/spvgen-config.cmake
	sed 's/@VERSION@/$(VERSION)/' tools/packaging/spvgen-config-version.cmake.in | \
		install -m 644 /dev/stdin '$(STAGED)/lib/cmake/spvgen/spvgen-config-version.cmake'
	install -D -m 644 $(BUILD)/spvgen.1 '$(STAGED)/share/man/man1/spvgen.1'
	install -D -m 644 tools/packaging/spvgen.bash '$(STAGED)/share/bash-completion/completions/spvgen'

# The adapter has the names of IGC's libraries, so it stays off the default library path.
install-runtime: install runtime $(BUILD)/spvgen-check
	install -t '$(STAGED)/bin' $(BUILD)/spvgen-run $(BUILD)/spvgen-check
	find $(RUNTIME) -type f -printf '%P\n' | \
		xargs -I{} install -D $(RUNTIME)/{} '$(STAGED)/lib/spvgen/{}'

uninstall:
	cd '$(STAGED)' && rm -rf lib/spvgen lib/cmake/spvgen && \
		rm -f bin/spvgen bin/spvgen-run bin/spvgen-check include/spvgen.h lib/libspvgen.a \
		lib/libspvgen.so lib/$(SONAME) lib/pkgconfig/spvgen.pc share/man/man1/spvgen.1 \
		share/bash-completion/completions/spvgen

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=spvgen-$(VERSION)/ -o $(ARCHIVE) HEAD

# Debian's tools build the source archive again, with their own flags, into $(BUILD)/deb.
deb: dist
	tools/packaging/build-deb $(ARCHIVE) $(VERSION) $(BUILD)/deb
