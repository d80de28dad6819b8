# One library under both of the names by which Intel's drivers load their compiler.
ADAPTER := $(BUILD)/runtime/adapter/libigc.so.1 $(BUILD)/runtime/adapter/libigc.so.2
ADAPTER_OBJECTS := $(call objects_in,adapter)
SHORT_HEADERS_OBJECTS := $(call objects_in,adapter/front_end) $(BUILD)/adapter/imports.o

runtime: $(ADAPTER)

# It stays loaded, since IGC and an older driver keep pointers into it.
$(ADAPTER): $(ADAPTER_OBJECTS) $(BUILD)/libspvgen.a
	$(call LINK_SHARED,-pthread -Xlinker --exclude-libs=ALL -Xlinker -soname=$(@F) -Xlinker -znodelete)
