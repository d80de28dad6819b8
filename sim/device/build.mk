# spvgen-run, and the libraries that it preloads. It finds them in $(RUNTIME).
RUNTIME := $(BUILD)/runtime
DEVICE_SHARED := $(BUILD)/sim/device/model.o $(BUILD)/sim/device/protocol.o
VIRTUAL_DEVICE := $(BUILD)/spvgen-run $(RUNTIME)/libspvgen-node.so $(RUNTIME)/libspvgen-loader.so \
	$(RUNTIME)/current-intel-tools
# Through a temporary file, so that running programs keep the library that they have mapped.
LINK_SHARED = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -shared $^ $(1) -o $@.new && mv $@.new $@

.PHONY: runtime virtual-device
runtime: virtual-device
virtual-device: $(VIRTUAL_DEVICE)

$(BUILD)/spvgen-run: $(call objects_in,sim/device/run) $(DEVICE_SHARED)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -pthread -o $@

$(RUNTIME)/libspvgen-node.so: $(call objects_in,sim/device/node) \
		$(DEVICE_SHARED) $(BUILD)/libsim.a
	$(call LINK_SHARED,-pthread -lm)

# It runs before any other library, a sanitizer's included, so it is built without them.
$(RUNTIME)/libspvgen-loader.so: sim/device/loader.c sim/device/protocol.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(INCLUDES) -O2 -fPIC -shared -Wl,-z,initfirst $< -o $@

$(RUNTIME)/current-intel-tools: tools/current-intel-tools
	install -D $< $@
