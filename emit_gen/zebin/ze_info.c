/* Writes .ze_info. The current driver refuses keys that it does not know. */
#include "emit_gen/zebin/ze_info.h"

#include "emit_gen/interface/payload.h"

/* The driver looks for this anywhere in the text, and reads what follows only on demand. */
#define ARGUMENT_INFO_KEY "kernels_misc_info"

enum { MAX_SLM_ALIGNMENT = 128 }; /* the driver keeps it in a byte */

struct writer {
    struct context *ctx;
    struct text *out;
};

/* Each key comes with its indentation and colon. */
static void put_word(struct writer *writer, const char *key, const char *word)
{
    text_put(writer->out, key);
    text_put(writer->out, word);
    text_put(writer->out, "\n");
}

static void put_number(struct writer *writer, const char *key, uint32_t number)
{
    text_put(writer->out, key);
    text_put_unsigned(writer->out, number);
    text_put(writer->out, "\n");
}

static void put_unless_zero(struct writer *writer, const char *key, uint32_t number)
{
    if (number != 0)
        put_number(writer, key, number);
}

static void put_flag(struct writer *writer, const char *key, bool is_set)
{
    if (is_set)
        put_word(writer, key, "true");
}

static void put_sizes(struct writer *writer, const char *key, const uint32_t sizes[3])
{
    if (sizes[0] != 0)
        text_format(writer->out, "%s[ %u, %u, %u ]\n", key, sizes[0], sizes[1], sizes[2]);
}

/* Whether YAML would read it unquoted as that very string. */
static bool is_plain(const char *name)
{
    static const char keywords[][6] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
    char lower[sizeof *keywords] = {0};
    size_t length = 0;

    for (; name[length] != '\0'; length++) {
        const char letter = (char)(name[length] | ('a' - 'A'));

        if (!(letter >= 'a' && letter <= 'z') && name[length] != '_' &&
            (length == 0 || name[length] < '0' || name[length] > '9'))
            return false;
        if (length < sizeof lower)
            lower[length] = letter;
    }
    for (uint32_t i = 0; i < COUNT_OF(keywords); i++) {
        if (memcmp(lower, keywords[i], sizeof lower) == 0)
            return false;
    }
    return length != 0;
}

/* The driver strips quotes but undoes no escapes, so some characters cannot be written. Replaces
 * them, and returns whether there were none. */
static bool put_text(struct writer *writer, const char *key, const char *string)
{
    const char *quote = strchr(string, '\'') ? "\"" : "'";
    bool is_exact = true;

    if (is_plain(string)) {
        put_word(writer, key, string);
        return true;
    }
    text_put(writer->out, key);
    text_put(writer->out, quote);
    for (; *string != '\0'; string++) {
        const bool is_safe = (unsigned char)*string >= ' ' && *string != '\x7f' &&
                             *string != '\\' && *string != *quote;

        text_append(writer->out, is_safe ? string : "?", 1);
        is_exact &= is_safe;
    }
    put_word(writer, quote, "");
    return is_exact;
}

static bool driver_needs_quotes(const char *words)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_ -.0123456789";

    return words[0] <= '9' || words[strspn(words, allowed)] != '\0';
}

/* For the values whose quotes the driver does not strip. */
static void put_unquoted(struct writer *writer, const char *key, const char *words)
{
    if (!driver_needs_quotes(words))
        put_word(writer, key, words);
    else
        put_text(writer, key, words);
}

static _Noreturn void refuse_name(struct writer *writer, const char *name, const char *fault)
{
    writer->ctx->where = (struct location){.kernel = name};
    fail(writer->ctx, FAILURE_UNSUPPORTED, "the driver cannot read a name that %s", fault);
}

static void put_name(struct writer *writer, const char *key, const char *name)
{
    if (!put_text(writer, key, name) || *name == '\0')
        refuse_name(writer, name,
                    "is empty or has a control character, a backslash or both kinds of quote");
    if (strstr(name, ARGUMENT_INFO_KEY) || strcmp(name, ZEBIN_FUNCTION_HOLDER) == 0)
        refuse_name(writer, name, "it uses for its own ends");
}

static void put_attributes(struct writer *writer, const struct zebin_kernel *kernel)
{
    if (!kernel->required_group_size[0] && !kernel->group_size_hint[0] &&
        !kernel->required_sub_group_size && !kernel->vector_type_hint &&
        !kernel->needs_linear_order)
        return;
    text_put(writer->out, "    user_attributes:\n");
    put_unless_zero(writer, "      intel_reqd_sub_group_size: ", kernel->required_sub_group_size);
    if (kernel->needs_linear_order)
        text_put(writer->out, "      intel_reqd_workgroup_walk_order: [ 0, 1, 2 ]\n");
    put_sizes(writer, "      reqd_work_group_size: ", kernel->required_group_size);
    put_sizes(writer, "      work_group_size_hint: ", kernel->group_size_hint);
    if (kernel->vector_type_hint)
        put_text(writer, "      vec_type_hint: ", kernel->vector_type_hint);
}

static void put_common_environment(struct writer *writer, uint32_t simd_width, uint32_t grf_count,
                                   uint32_t barrier_count)
{
    text_put(writer->out, "    execution_env:\n");
    put_unless_zero(writer, "      barrier_count: ", barrier_count);
    put_number(writer, "      grf_count: ", grf_count);
    put_number(writer, "      simd_size: ", simd_width);
}

static bool is_buffer(const struct zebin_argument *argument)
{
    return argument->kind == ZEBIN_GLOBAL_POINTER || argument->kind == ZEBIN_CONSTANT_POINTER;
}

/* The hardware reserves a power of two, or 24. */
static uint32_t count_barriers(const struct zebin_kernel *kernel)
{
    enum { STEP = 8 };
    const uint32_t count = kernel->named_barrier_count + 1U;

    if (count == 1)
        return kernel->has_barrier;
    return count > STEP / 2 ? align_u32(count, STEP) : align_u32(count, 2);
}

static void put_environment(struct writer *writer, const struct zebin_kernel *kernel)
{
    const struct target *target = writer->ctx->target;
    bool has_stateful_buffers = false, has_read_write_images = false;

    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const struct zebin_argument *argument = &kernel->arguments.items[i];

        has_stateful_buffers |= is_buffer(argument) && argument->is_stateful;
        has_read_write_images |=
            argument->kind == ZEBIN_IMAGE && argument->access == ZEBIN_READ_WRITE;
    }
    put_common_environment(writer, kernel->is_esimd ? 1 : kernel->simd_width, kernel->grf_count,
                           count_barriers(kernel));
    put_number(writer, "      eu_thread_count: ",
               target_grf_mode(target, kernel->grf_count)->threads_per_eu);
    put_flag(writer, "      disable_mid_thread_preemption: ", !kernel->binary.is_preemptible);
    put_flag(writer, "      has_4gb_buffers: ", !has_stateful_buffers);
    /* Where it must, the driver then empties the sampler's cache first. */
    put_flag(writer, "      has_bindless_image_read: ", kernel->reads_image_handles);
    put_flag(writer, "      has_dpas: ", kernel->has_dpas);
    /* On Gen9 the driver then applies WaDisableLSQCROPERFforOCL. */
    put_flag(writer, "      has_fence_for_image_access: ", has_read_write_images);
    put_flag(writer, "      has_global_atomics: ", kernel->has_global_atomics);
    put_flag(writer, "      has_no_stateless_write: ", !kernel->has_stateless_writes);
    /* On Xe3 the driver then walks the groups in Morton order, which suits the sampler's cache. */
    put_flag(writer, "      has_sample: ", kernel->has_sample);
    put_flag(writer, "      has_stack_calls: ", kernel->has_stack_calls);
    put_unless_zero(writer, "      indirect_stateless_count: ", kernel->has_indirect_access);
    put_unless_zero(writer, "      inline_data_payload_size: ", target->family->inline_data_bytes);
    put_unless_zero(
        writer, "      offset_to_skip_per_thread_data_load: ", kernel->binary.second_entry_offset);
    /* A fused pair follows one thread's call target, and takes along a thread with no lanes. */
    put_flag(writer, "      require_disable_eufusion: ",
             (kernel->has_stack_calls || kernel->has_divergent_dpas ||
              writer->ctx->options.disable_eu_fusion) &&
                 target->family->has_fused_eus);
    put_unless_zero(writer, "      required_sub_group_size: ", kernel->required_sub_group_size);
    put_sizes(writer, "      required_work_group_size: ", kernel->required_group_size);
    put_unless_zero(writer, "      slm_size: ", kernel->slm_bytes);
    put_unless_zero(writer, "      private_size: ",
                    kernel->scratch_private_bytes + kernel->global_private_bytes);
    put_unless_zero(writer, "      spill_size: ", kernel->spill_bytes);
    put_flag(writer, "      subgroup_independent_forward_progress: ", true);
}

static void put_argument_head(struct writer *writer, const struct zebin_argument *argument,
                              uint32_t offset, uint32_t size_bytes)
{
    static const char types[][24] = {
#define X(name, type, size) type,
        ZEBIN_ARGUMENT_KINDS(X)
#undef X
    };

    put_word(writer, "      - arg_type: ", types[argument->kind]);
    put_number(writer, "        offset: ", offset);
    put_number(writer, "        size: ", size_bytes);
    if (argument->kind < ZEBIN_GLOBAL_OFFSET)
        put_number(writer, "        arg_index: ", argument->index);
}

static void put_pointer(struct writer *writer, const struct zebin_argument *argument,
                        const char *mode)
{
    static const char spaces[][9] = {[ZEBIN_GLOBAL_POINTER] = "global",
                                     [ZEBIN_CONSTANT_POINTER] = "constant",
                                     [ZEBIN_LOCAL_POINTER] = "local",
                                     [ZEBIN_IMAGE] = "image",
                                     [ZEBIN_SAMPLER] = "sampler"};
    static const char accesses[][10] = {"readwrite", "readonly", "writeonly"};

    put_word(writer, "        addrmode: ", mode);
    put_word(writer, "        addrspace: ", spaces[argument->kind]);
    put_word(writer, "        access_type: ", accesses[argument->access]);
}

static void put_argument(struct writer *writer, const struct zebin_argument *argument)
{
    static const char images[][26] = {"image_1d",
                                      "image_1d_array",
                                      "image_buffer",
                                      "image_2d",
                                      "image_2d_array",
                                      "image_2d_depth",
                                      "image_2d_array_depth",
                                      "image_3d",
                                      "image_2d_msaa",
                                      "image_2d_array_msaa",
                                      "image_2d_msaa_depth",
                                      "image_2d_array_msaa_depth",
                                      "image_2d_media_block"};

    if (argument->is_withheld)
        return;
    if (is_buffer(argument) && argument->is_stateful) {
        put_argument_head(writer, argument, 0, 0);
        put_pointer(writer, argument, "stateful");
    }
    put_argument_head(writer, argument, argument->offset, argument->size_bytes);
    if (is_buffer(argument)) {
        put_pointer(writer, argument, "stateless");
    } else if (argument->kind == ZEBIN_LOCAL_POINTER) {
        put_pointer(writer, argument, "slm");
        if (argument->alignment > MAX_SLM_ALIGNMENT)
            fail(
                writer->ctx, FAILURE_UNSUPPORTED,
                "local argument %u needs an alignment of %u bytes, and the driver gives at most %d",
                argument->index, argument->alignment, MAX_SLM_ALIGNMENT);
        put_number(writer, "        slm_alignment: ", max_u32(argument->alignment, 1));
    } else if (argument->kind == ZEBIN_IMAGE) {
        put_pointer(writer, argument, argument->is_bindless ? "bindless" : "stateful");
        put_word(writer, "        image_type: ", images[argument->image_type]);
    } else if (argument->kind == ZEBIN_SAMPLER) {
        put_pointer(writer, argument, "stateful");
        put_number(writer, "        sampler_index: ", argument->slot);
    }
}

static void put_binding_table(struct writer *writer, const struct zebin_kernel *kernel)
{
    const char *heading = "    binding_table_indices:\n";

    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const struct zebin_argument *argument = &kernel->arguments.items[i];

        if (!argument->is_stateful || argument->is_bindless ||
            !(is_buffer(argument) || argument->kind == ZEBIN_IMAGE))
            continue;
        text_put(writer->out, heading);
        heading = "";
        put_number(writer, "      - bti_value: ", argument->slot);
        put_number(writer, "        arg_index: ", argument->index);
    }
}

static void put_memory(struct writer *writer, const struct zebin_kernel *kernel)
{
    const uint32_t scratch_bytes = kernel->spill_bytes + kernel->scratch_private_bytes;

    if (scratch_bytes != 0 || kernel->global_private_bytes != 0)
        text_put(writer->out, "    per_thread_memory_buffers:\n");
    put_unless_zero(writer, "      - type: scratch\n        usage: single_space\n        size: ",
                    scratch_bytes);
    put_unless_zero(writer, "      - type: global\n        usage: private_space\n        size: ",
                    kernel->global_private_bytes);
}

static void put_inline_samplers(struct writer *writer, const struct zebin_kernel *kernel)
{
    static const char modes[][13] = {"none", "clamp_edge", "clamp_border", "repeat", "mirror"};

    for (uint32_t i = 0; i < kernel->inline_samplers.count; i++) {
        const struct zebin_inline_sampler *sampler = &kernel->inline_samplers.items[i];

        text_put(writer->out, i == 0 ? "    inline_samplers:\n" : "");
        put_number(writer, "      - sampler_index: ", sampler->slot);
        put_word(writer, "        addrmode: ", modes[sampler->addressing]);
        put_word(writer, "        filtermode: ", sampler->is_linear ? "linear" : "nearest");
        put_flag(writer, "        normalized: ", sampler->is_normalised);
    }
}

static void put_local_ids(struct writer *writer, const struct zebin_kernel *kernel)
{
    const uint32_t row_bytes =
        gen_local_id_row_bytes(writer->ctx->target->family, kernel->simd_width);

    if (kernel->local_id_dimensions == 0)
        return;
    text_put(writer->out, "    per_thread_payload_arguments:\n");
    put_word(writer, "      - arg_type: ", kernel->is_esimd ? "packed_local_ids" : "local_id");
    put_number(writer, "        offset: ", 0);
    put_number(writer, "        size: ",
               kernel->is_esimd ? (uint32_t)sizeof(uint16_t[3])
                                : kernel->local_id_dimensions * row_bytes);
}

static void put_kernel(struct writer *writer, const struct zebin_kernel *kernel)
{
    writer->ctx->where = (struct location){.kernel = kernel->name};
    put_name(writer, "  - name: ", kernel->name);
    put_attributes(writer, kernel);
    put_environment(writer, kernel);
    if (kernel->arguments.count != 0)
        text_put(writer->out, "    payload_arguments:\n");
    for (uint32_t i = 0; i < kernel->arguments.count; i++)
        put_argument(writer, &kernel->arguments.items[i]);
    put_local_ids(writer, kernel);
    put_binding_table(writer, kernel);
    put_memory(writer, kernel);
    put_inline_samplers(writer, kernel);
}

static void put_functions(struct writer *writer, const struct zebin_module *module)
{
    const struct zebin_function *functions = module->functions.items;

    put_word(writer, "  - name: ", ZEBIN_FUNCTION_HOLDER);
    put_common_environment(writer, functions[0].simd_width, functions[0].grf_count, false);
    text_put(writer->out, "functions:\n");
    for (uint32_t i = 0; i < module->functions.count; i++) {
        put_name(writer, "  - name: ",
                 zebin_link_name(writer->ctx, module, functions[i].name, functions[i].is_linked));
        put_common_environment(writer, functions[i].simd_width, functions[i].grf_count,
                               functions[i].has_barrier);
    }
}

static void put_host_names(struct writer *writer, const struct zebin_module *module)
{
    const char *heading = "global_host_access_table:\n";

    for (uint32_t i = 0; i < module->symbols.count; i++) {
        if (!module->symbols.items[i].host_name)
            continue;
        text_put(writer->out, heading);
        heading = "";
        put_name(writer, "  - device_name: ", module->symbols.items[i].name);
        put_name(writer, "    host_name: ", module->symbols.items[i].host_name);
    }
}

static const char *or_else(const char *string, const char *otherwise)
{
    return string && *string ? string : otherwise;
}

static void put_argument_info(struct writer *writer, uint32_t index,
                              const struct zebin_argument_info *info)
{
    struct text type = text_new(&writer->ctx->scratch);

    text_put(&type, or_else(info->type_name, ""));
    text_put(&type, ";");
    text_put_unsigned(&type, info->size_bytes);
    put_number(writer, "      - index: ", index);
    if (info->name && *info->name)
        put_unquoted(writer, "        name: ", info->name);
    put_text(writer, "        address_qualifier: ", or_else(info->address_qualifier, "__private"));
    put_text(writer, "        access_qualifier: ", or_else(info->access_qualifier, "NONE"));
    put_text(writer, "        type_name: ", text_string(&type));
    put_unquoted(writer, "        type_qualifiers: ", or_else(info->type_qualifiers, "NONE"));
}

/* Goes last. The driver would take quotes for part of a kernel's name, fail to find that kernel,
 * and give up on the rest. */
static void put_argument_infos(struct writer *writer, const struct zebin_module *module)
{
    const char *heading = ARGUMENT_INFO_KEY ":\n";

    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const struct zebin_kernel *kernel = &module->kernels.items[i];

        if (kernel->argument_infos.count == 0 || driver_needs_quotes(kernel->name))
            continue;
        text_put(writer->out, heading);
        heading = "";
        put_word(writer, "  - name: ", kernel->name);
        text_put(writer->out, "    args_info:\n");
        for (uint32_t index = 0; index < kernel->argument_infos.count; index++)
            put_argument_info(writer, index, &kernel->argument_infos.items[index]);
    }
}

void ze_info_write(struct context *ctx, const struct zebin_module *module, struct text *out)
{
    struct writer writer = {ctx, out};

    /* The comment lets tools tell our binaries from IGC's. */
    text_put(out, "# spvgen\n---\nversion: '" ZE_INFO_VERSION "'\n");
    if (module->kernels.count + module->functions.count != 0)
        text_put(out, "kernels:\n");
    for (uint32_t i = 0; i < module->kernels.count; i++)
        put_kernel(&writer, &module->kernels.items[i]);
    ctx->where = (struct location){0};
    if (module->functions.count != 0)
        put_functions(&writer, module);
    put_host_names(&writer, module);
    put_argument_infos(&writer, module);
    text_put(out, "...\n");
}
