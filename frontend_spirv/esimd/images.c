/* Media blocks. ESIMD code turns an image into the index of a surface, and passes that on. Here the
 * index is a constant that names the kernel's argument. */
#include "frontend_spirv/esimd/messages.h"

enum { FIRST_IMAGE = 1 << 16, MOST_ROW_BYTES = 64, MESSAGE_ROW_BYTES = 32, MOST_BLOCK_BYTES = 256 };
enum { MODIFIERS, SURFACE, PLANE, ROW_BYTES, X, Y, DATA };

void esimd_read_surface_index(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 1);
    const ir_value image = *spirv_operand(reader, inst.words[OPERAND_0]).scalars;
    const struct ir_inst handle = *ir_inst(reader->func, image);

    if (!esimd->kernel || handle.op != IR_PARAM || type->bits < 32)
        spirv_unsupported(reader->module,
                          "ESIMD code can use an image only in the kernel whose argument it is");
    *spirv_result(reader, type) =
        ir_const(esimd->builder, type->scalar, FIRST_IMAGE + handle.imm.ref.index);
}

/* Returns the index of the kernel's argument. */
static uint32_t find_image(const struct esimd_call *call)
{
    const struct ir_kernel *kernel = call->esimd->kernel;
    const enum ir_arg_access forbidden =
        call->detail == ESIMD_STORE ? IR_ACCESS_READ_ONLY : IR_ACCESS_WRITE_ONLY;
    uint64_t surface = 0;

    spirv_is_known(call->esimd->reader, esimd_argument_id(call, SURFACE), &surface);
    const uint64_t index = surface - FIRST_IMAGE;

    esimd_require(call,
                  kernel && index < kernel->arg_count && kernel->args[index].kind == IR_ARG_IMAGE &&
                      kernel->args[index].shape == IR_IMAGE_2D &&
                      kernel->args[index].access != forbidden,
                  "a surface other than one 2D image of the kernel's that allows the access");
    return (uint32_t)index;
}

/* The columns of a block that one message moves. */
struct strip {
    uint32_t first_byte, row_bytes, row_count;
};

static uint32_t count_dwords(struct strip strip)
{
    return next_power_of_two(strip.row_bytes) / ESIMD_DWORD_BYTES * strip.row_count;
}

/* A load fills in the rows. */
static void move_strip(const struct esimd_call *call, struct strip strip, ir_value *rows)
{
    struct esimd *esimd = call->esimd;
    struct ir_builder *builder = esimd->builder;
    const bool is_store = call->detail == ESIMD_STORE;
    const uint32_t image = find_image(call), count = esimd_row_count(esimd, count_dwords(strip));
    struct ir_inst head = {.op = is_store ? IR_IMAGE_WRITE : IR_IMAGE_READ,
                           .type = is_store ? IR_VOID : IR_TUPLE};
    ir_value args[DATA + IR_MAX_COMPONENTS];
    uint32_t arg_count = 0;

    head.imm.image =
        (struct ir_image){.shape = IR_IMAGE_2D,
                          .coordinates = 2,
                          .block_bytes = ESIMD_DWORD_BYTES,
                          .media_components = (uint8_t)count,
                          .has_integers = true,
                          .is_writable = esimd->kernel->args[image].access != IR_ACCESS_READ_ONLY};
    args[arg_count++] = ir_leaf(builder, IR_PARAM, IR_I64, image, 0);
    args[arg_count++] =
        ir_binary_const(builder, IR_ADD, esimd_integer(call, X, IR_I32), strip.first_byte);
    args[arg_count++] = esimd_integer(call, Y, IR_I32);
    args[arg_count++] = spirv_i32(builder, divide_rounding_up(strip.row_bytes, ESIMD_DWORD_BYTES));
    args[arg_count++] = spirv_i32(builder, strip.row_count);
    for (uint32_t i = 0; is_store && i < count; i++)
        args[arg_count++] = rows[i];
    const ir_value block = ir_emit_pooled(builder, head, args, arg_count);

    for (uint32_t i = 0; !is_store && i < count; i++)
        rows[i] = ir_extract(builder, IR_I32, block, i);
}

/* Moves the strip between the image and its places among the block's dwords. */
static void move_columns(const struct esimd_call *call, struct strip strip, ir_value *dwords,
                         uint32_t pitch_bytes)
{
    struct esimd *esimd = call->esimd;
    const uint32_t count = count_dwords(strip), width = count / strip.row_count;
    const uint32_t pitch = pitch_bytes / ESIMD_DWORD_BYTES;
    ir_value *first = dwords + strip.first_byte / ESIMD_DWORD_BYTES;
    ir_value *room = esimd_room(esimd, count);

    if (call->detail == ESIMD_STORE) {
        for (uint32_t i = 0; i < count; i++)
            room[i] = first[i / width * pitch + i % width];
        move_strip(call, strip, esimd_rows(esimd, (struct esimd_vector){room, count, IR_I32}));
        return;
    }
    move_strip(call, strip, room);
    const ir_value *loaded = esimd_refer_to(esimd, room, IR_I32, count).elements;

    for (uint32_t i = 0; i < count; i++)
        first[i / width * pitch + i % width] = loaded[i];
}

/* In the data, each row is padded to a power of two. */
void esimd_call_media_block(const struct esimd_call *call)
{
    struct esimd *esimd = call->esimd;
    const bool is_store = call->detail == ESIMD_STORE;
    const struct esimd_vector data =
        is_store ? esimd_argument(call, DATA) : esimd_blank_result(call);
    const uint32_t row_bytes = esimd_constant(call, ROW_BYTES);

    esimd_require(call, esimd_constant(call, MODIFIERS) == 0 && esimd_constant(call, PLANE) == 0,
                  "fields or planes");
    esimd_require(call,
                  data.type != IR_BOOL && row_bytes >= 1 && row_bytes <= MOST_ROW_BYTES &&
                      !(is_store && row_bytes % ESIMD_DWORD_BYTES),
                  "rows of this length");
    const uint32_t pitch = max_u32(next_power_of_two(row_bytes), ESIMD_DWORD_BYTES);
    const uint32_t size_bytes = data.count * ir_type_bytes(data.type);

    esimd_require(call, size_bytes % pitch == 0 && size_bytes <= MOST_BLOCK_BYTES,
                  "data of this length");
    const struct esimd_vector given = esimd_cast(esimd, data, IR_I32);
    ir_value *dwords = esimd_room(esimd, given.count);

    memcpy(dwords, given.elements, given.count * sizeof *dwords);
    for (uint32_t first = 0; first < row_bytes; first += MESSAGE_ROW_BYTES) {
        const uint32_t bytes = min_u32(row_bytes - first, MESSAGE_ROW_BYTES);

        move_columns(call,
                     (struct strip){first, align_u32(bytes, ESIMD_DWORD_BYTES), size_bytes / pitch},
                     dwords, pitch);
    }
    if (!is_store)
        esimd_give(
            esimd, call->inst,
            esimd_cast(esimd, (struct esimd_vector){dwords, given.count, IR_I32}, data.type));
}
