/* Places in memory and the accesses to them: memory.c and pointers.c. */
#ifndef FRONTEND_SPIRV_MEMORY_H
#define FRONTEND_SPIRV_MEMORY_H

#include "frontend_spirv/program.h"

struct spirv_reader;
struct spirv_value;

/* Larger values are passed and initialised through memory. */
enum { SPIRV_MAX_SCALARS_IN_REGISTERS = 64 };

struct spirv_place {
    ir_value address;
    enum ir_space space;
    uint32_t alignment;
    uint16_t flags; /* enum ir_inst_flag bits */
    enum ir_caching caching;
};

struct spirv_place spirv_new_slot(struct spirv_reader *reader, const struct spirv_type *type,
                                  uint32_t alignment);
/* A pointer operand, taken to be aligned as given. */
struct spirv_place spirv_place_of(struct spirv_reader *reader, uint32_t id, uint32_t alignment);
/* Where an OpLoad or OpStore of this type goes. */
struct spirv_place spirv_accessed_place(struct spirv_reader *reader, struct spirv_inst inst,
                                        const struct spirv_type *type);
struct spirv_place spirv_place_plus(struct ir_builder *builder, struct spirv_place place,
                                    uint64_t offset_bytes);
/* Element `index` of an array with this stride; the index is an integer of any width. */
struct spirv_place spirv_place_at(struct ir_builder *builder, struct spirv_place place,
                                  ir_value index, uint32_t stride_bytes);
struct ir_access spirv_access(struct spirv_place place, enum ir_type element, uint32_t count);
void spirv_load_components(struct ir_builder *builder, struct spirv_place place,
                           enum ir_type element, uint32_t count, ir_value *components);
void spirv_store_components(struct spirv_reader *reader, struct spirv_place place, uint32_t count,
                            const ir_value *components);
void spirv_load(struct spirv_reader *reader, struct spirv_place place,
                const struct spirv_type *type, ir_value *scalars);
void spirv_store(struct spirv_reader *reader, struct spirv_place place, struct spirv_value value);
/* Copies the constant from a table in constant memory. */
void spirv_copy_constant(struct spirv_reader *reader, struct spirv_place place, uint32_t id);
void spirv_copy(struct spirv_reader *reader, struct spirv_place to, struct spirv_place from,
                ir_value size_bytes);
/* Copies one value of the type. */
void spirv_copy_value(struct spirv_reader *reader, struct spirv_place to, struct spirv_place from,
                      const struct spirv_type *type);
/* Booleans are bytes in memory, and every pointer has 64 bits. */
enum ir_type spirv_memory_type(const struct spirv_type *scalar);
ir_value spirv_to_memory(struct ir_builder *builder, const struct spirv_type *scalar,
                         ir_value value);
ir_value spirv_from_memory(struct ir_builder *builder, const struct spirv_type *scalar,
                           ir_value value);
/* What a typed pointer points to. */
const struct spirv_type *spirv_pointee(const struct spirv_reader *reader,
                                       const struct spirv_type *pointer);

void spirv_check_writable(const struct spirv_reader *reader, struct spirv_place place);
/* Gives null if the last operand, a generic pointer, points elsewhere. */
void spirv_call_checked_cast(struct spirv_reader *reader, struct spirv_inst inst);
/* The pointer to a place, as a value of this type, which may be generic. */
ir_value spirv_pointer_to(struct ir_builder *builder, struct spirv_place place,
                          const struct spirv_type *type);

#endif
