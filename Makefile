# Each folder's build.mk adds its own programs and test targets. Local settings go in config.mk.
-include config.mk

BUILD ?= build
# Downloaded tools and the corpus: large, slow to make and the same for every checkout.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spvgen
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
# For ThreadSanitizer and the fuzzers.
CLANG ?= clang
# Only CI sets WERROR, so that a newer compiler's warnings do not stop a user's build.
WARNINGS ?= -Wall -Wextra -Wconversion -Wshadow $(if $(WERROR),-Werror)
INCLUDES = -I. -Iinclude -I$(BUILD)/generated
COMPILE = $(CC) -std=c11 $(WARNINGS) $(INCLUDES) -fPIC -fvisibility=hidden -MMD -MP \
	'-fdebug-prefix-map=$(CURDIR)=.' $(CPPFLAGS) $(CFLAGS)

# The objects of every source in some folders and their subfolders, less those that match a pattern.
objects_in = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(2),$(sort $(shell find $(1) -name "*.c"))))

LIB_FOLDERS := base target ir frontend_spirv builtins opt regalloc emit_gen api
LIB_OBJECTS := $(call objects_in,$(LIB_FOLDERS),builtins/translator/%)

# What tests and benchmarks name as prerequisites, to have them made in $(CACHE).
CORPUS := $(CACHE)/corpus
CORPUS_READY := $(CORPUS)/ready
INTEL_TOOLS := $(CACHE)/intel-current
INTEL_TOOLS_READY := $(INTEL_TOOLS)/bin/ocloc

# Scripts find the build and the cache through these.
export SPVGEN_BUILD := $(abspath $(BUILD))
export SPVGEN_CACHE := $(CACHE)

# Commands are shown only under V=1.
ifneq ($(V),1)
.SILENT:
MAKEFLAGS += --no-print-directory
endif

.PHONY: all check clean
.DELETE_ON_ERROR:
.SECONDARY:
all:

# What only -g runs is optimised for size.
$(foreach folder,ir frontend_spirv emit_gen,$(BUILD)/$(folder)/debug/%.o): \
	COMPILE += $(if $(filter -O2 -O3,$(CFLAGS)),-Os)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# Examples and tests in OpenCL C become modules as they do in Intel's driver: without LLVM's passes.
$(BUILD)/%.spv: %.cl tools/opencl-to-spirv
	@mkdir -p $(@D)
	tools/opencl-to-spirv $< $@ $(CLFLAGS)

clean:
	rm -rf $(BUILD)

include tools/packages.mk
include $(sort $(wildcard */build.mk)) $(sort $(wildcard tests/*/build.mk))
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
