# The routines become constant tables when the library is built.
HOST_CC ?= $(CC)
ROUTINE_UNITS := integer soft f32 f64
ROUTINE_IDS := $(BUILD)/generated/routine_ids.h
ROUTINE_TABLES := $(BUILD)/generated/routine_tables.h

$(BUILD)/builtins/translate: $(wildcard builtins/translator/*) builtins/step.h ir/ir.h ir/ops.h
	@mkdir -p $(@D)
	$(HOST_CC) -std=c11 $(WARNINGS) -I. -Iinclude $(filter %.c,$^) -o $@

$(ROUTINE_IDS) $(ROUTINE_TABLES) &: $(BUILD)/builtins/translate $(wildcard builtins/routines/*.h)
	@mkdir -p $(@D)
	$< $(ROUTINE_IDS) $(ROUTINE_TABLES) \
		$(foreach unit,$(ROUTINE_UNITS),$(unit) builtins/routines/$(unit).h)

$(patsubst %.c,$(BUILD)/%.o,$(wildcard builtins/*.c)): $(ROUTINE_IDS) $(ROUTINE_TABLES)

.PHONY: coefficients
coefficients:
	@mkdir -p $(BUILD)
	builtins/fit-coefficients 32 >$(BUILD)/constants_f32.h
	builtins/fit-coefficients 64 >$(BUILD)/constants_f64.h
	mv $(BUILD)/constants_f32.h $(BUILD)/constants_f64.h builtins/routines/
