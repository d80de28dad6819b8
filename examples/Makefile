# Builds the examples against an installed spvgen: PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make
all: compile run_saxpy

compile: compile.c read_file.h
	$(CC) $(CFLAGS) $< $$(pkg-config --cflags --libs spvgen) -o $@

run_saxpy: run_saxpy.c read_file.h
	$(CC) $(CFLAGS) $< $$(pkg-config --cflags --libs OpenCL) -o $@
