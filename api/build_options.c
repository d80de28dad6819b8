#include "api/build_options.h"

#include "base/bits.h"
#include "target/target.h"

enum action {
    SET_FLAG,
    CLEAR_FLAG,
    IGNORE, /* listed because its value must not be read as an option */
    REFUSE,
    SHORT_ADDRESSES,
    NO_WARNINGS,
    FAIL_ON_SPILL,
    IGC_KEYS,
    LANGUAGE,
    UNSAFE_MATH,
    RELAXED_MATH,
    CONTRACTION,
    OPTIMISATION_LEVEL,
    ASSERT_ROUTE,
    GRF_MODE,
    KERNEL_GRF_MODE,
    GRF_COUNT,
    THREADS_PER_EU,
    SIMD_WIDTH,
    REGISTER_LIMIT,
    STACK_SIZE,
    CACHING,
    FUNCTION_CONTROL,
    DISABLE_PASSES,
};

struct option {
    const char *name;
    enum action action;
    bool takes_value; /* after '=', or as the next word */
    uint32_t detail;  /* a member's offset in struct options, a GRF mode or a route */
};

#define FLAG(name, member)                                      \
    {                                                           \
        name, SET_FLAG, false, offsetof(struct options, member) \
    }
#define NEGATION(name, member)                                    \
    {                                                             \
        name, CLEAR_FLAG, false, offsetof(struct options, member) \
    }
#define VALUE(name, action)   \
    {                         \
        name, action, true, 0 \
    }
#define PLAIN(name, action)    \
    {                          \
        name, action, false, 0 \
    }

/* Names are without the prefixes that strip_prefixes removes. The fp64 options need no row, since
 * doubles always work; nor does has-buffer-offset-arg, since offsets are always added. */
static const struct option shared_options[] = {
    FLAG("g", debug_variables),
    FLAG("gline-tables-only", debug_lines),
    FLAG("disable", no_optimise),
    FLAG("O0", no_optimise),
    FLAG("library-compilation", library),
    FLAG("take-global-address", export_globals),
    FLAG("kernel-arg-info", kernel_arg_info),
    FLAG("greater-than-4GB-buffer-required", buffers_over_4gib),
    FLAG("buffer-offset-arg-required", needs_buffer_offsets),
    FLAG("disableEUFusion", disable_eu_fusion),
    FLAG("force-emu-sp-int32divrem", avoid_integer_divider),
    FLAG("force-emu-int32divrem", avoid_integer_divider),
    FLAG("use-bindless-mode", bindless),
    FLAG("use-bindless-advanced-mode", bindless),
    FLAG("uniform-work-group-size", uniform_work_groups),
    FLAG("mad-enable", mad_enable),
    FLAG("no-signed-zeros", no_signed_zeros),
    FLAG("finite-math-only", finite_math),
    FLAG("denorms-are-zero", flush_denormals),
    FLAG("fp32-correctly-rounded-divide-sqrt", correctly_rounded_divide_sqrt),
    NEGATION("force-disable-4GB-buffer", buffers_over_4gib),
    NEGATION("exclude-ir-from-zebin", embed_module),
    PLAIN("w", NO_WARNINGS),
    PLAIN("fail-on-spill", FAIL_ON_SPILL),
    PLAIN("unsafe-math-optimizations", UNSAFE_MATH),
    PLAIN("fast-relaxed-math", RELAXED_MATH),
    VALUE("ffp-contract", CONTRACTION),
    VALUE("std", LANGUAGE),
    VALUE("level", OPTIMISATION_LEVEL),
    VALUE("library-compile-simd", SIMD_WIDTH),

    {"128-GRF-per-thread", GRF_MODE, false, GRF_REGULAR},
    {"256-GRF-per-thread", GRF_MODE, false, GRF_LARGE},
    {"doubleGRF", GRF_MODE, false, GRF_LARGE},
    {"large-register-file", GRF_MODE, false, GRF_LARGE},
    {"enable-auto-large-GRF-mode", GRF_MODE, false, GRF_AUTOMATIC},
    {"regular-grf-kernel", KERNEL_GRF_MODE, true, GRF_REGULAR},
    {"large-grf-kernel", KERNEL_GRF_MODE, true, GRF_LARGE},
    VALUE("exp-register-file-size", GRF_COUNT),
    VALUE("reqd-eu-thread-count", THREADS_PER_EU),
    {"load-cache-default", CACHING, true, offsetof(struct options, load_caching)},
    {"store-cache-default", CACHING, true, offsetof(struct options, store_caching)},
    VALUE("num-thread-per-eu", THREADS_PER_EU),
    VALUE("igc_opts", IGC_KEYS),

    PLAIN("m32", SHORT_ADDRESSES),
    FLAG("m64", has_64_bit_driver),

    PLAIN("vc-codegen", IGNORE), /* each kernel says whether it is ESIMD */
    VALUE("D", IGNORE),
    VALUE("I", IGNORE),
    VALUE("s", IGNORE),
    VALUE("Xfinalizer", IGNORE),

    /* These change results or the interface to the driver, in ways that spvgen lacks. */
    PLAIN("cmc", REFUSE),
    PLAIN("64bit-addressing", REFUSE),
    PLAIN("512-GRF-per-thread", REFUSE),
    PLAIN("buffer-bounds-checking", REFUSE),
    PLAIN("enable-divergent-barrier-handling", REFUSE),
    PLAIN("enable-ieee-float-exception-trap", REFUSE),
    PLAIN("high-accuracy-nolut-math", REFUSE),
    PLAIN("emit-visa-only", REFUSE),
    PLAIN("kernel-debug-enable", REFUSE),
    PLAIN("include-sip-csr", REFUSE),
    PLAIN("include-sip-kernel-debug", REFUSE),
    PLAIN("include-sip-kernel-local-debug", REFUSE),
    VALUE("gtpin-scratch-area-size", REFUSE),
    VALUE("minimum-valid-address-checking", REFUSE),
    VALUE("private-memory-minimal-size-per-thread", REFUSE),
    VALUE("scratch-space-private-memory-minimal-size-per-thread", REFUSE),
    {0},
};

/* These follow "-spvgen-". */
static const struct option own_options[] = {
    FLAG("verify", verify),
    FLAG("keep-going", keep_going),
    FLAG("keep-stack-call-linkage", keep_stack_call_linkage),
    FLAG("embed-module", embed_module),
    FLAG("no-imports", no_imports),
    FLAG("no-sync-buffer", no_sync_buffer),
    {"assert-buffer", ASSERT_ROUTE, false, ASSERTS_TO_BUFFER},
    {"no-assert-buffer", ASSERT_ROUTE, false, ASSERTS_TO_PRINTF},
    VALUE("simd", SIMD_WIDTH),
    VALUE("registers", REGISTER_LIMIT),
    VALUE("stack-size", STACK_SIZE),
    VALUE("function-control", FUNCTION_CONTROL),
    VALUE("disable-pass", DISABLE_PASSES),
    {0},
};

enum {
    REGULAR_GRF_COUNT = 128,
    LARGE_GRF_COUNT = 256,
    THREADS_WITH_LARGE_GRF = 4,
    MAX_STACK_BYTES = 1 << 20,
};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool skip_prefix(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);

    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool is_escape(const char *at)
{
    return at[0] == '\\' && (at[1] == '\\' || at[1] == '"' || at[1] == '\'');
}

/* Returns null if there is none. */
static const char *closing_quote(const char *opening)
{
    for (const char *at = opening + 1; *at != '\0'; at += is_escape(at) ? 2 : 1) {
        if (*at == *opening)
            return at;
    }
    return NULL;
}

/* Intel's front end takes apostrophes as part of a path, and IGC as quotes. So a pair quotes only
 * where it encloses a whole word or value, as in 'A B', -I'A B' and -DX='A B'. */
static const char *end_of_quotation(const char *word, const char *at)
{
    const bool starts_value = at == word || at[-1] == '=' || (at == word + 2 && *word == '-');
    const char *end = *at == '"' || (*at == '\'' && starts_value) ? closing_quote(at) : NULL;

    return end && (*at == '"' || end[1] == '\0' || is_space(end[1])) ? end : NULL;
}

/* Returns the next word without its quotes, or null at the end. A quote that is never closed, and a
 * backslash before a space, are ordinary characters, which cannot hide the options after them. */
static const char *next_word(struct context *ctx, const char **cursor)
{
    const char *start = *cursor, *quotation_end = NULL, *at;
    struct text word = text_new(&ctx->module);

    while (is_space(*start))
        start++;
    if (*start == '\0')
        return NULL;
    for (at = start; *at != '\0' && (quotation_end || !is_space(*at)); at++) {
        if (is_escape(at))
            text_append(&word, ++at, 1);
        else if (at == quotation_end)
            quotation_end = NULL;
        else if (quotation_end || !(quotation_end = end_of_quotation(start, at)))
            text_append(&word, at, 1);
    }
    *cursor = at;
    return text_string(&word);
}

/* Most options can be spelt -cl-X, -cl-intel-X, -ze-X, -ze-intel-X and -ze-opt-X. */
static const char *strip_prefixes(const char *name)
{
    if (skip_prefix(&name, "cl-") || skip_prefix(&name, "ze-")) {
        skip_prefix(&name, "intel-");
        skip_prefix(&name, "opt-");
    }
    return name;
}

static bool names_match(const char *name, const char *text, size_t length)
{
    return strncmp(name, text, length) == 0 && name[length] == '\0';
}

static const struct option *find_option(const struct option *table, const char *name)
{
    const size_t length = strcspn(name, "=");

    for (; table->name; table++) {
        if (names_match(table->name, name, length) && (table->takes_value || !name[length]))
            return table;
    }
    return NULL;
}

static uint32_t parse_number(struct context *ctx, const char *what, const char *text, uint32_t most)
{
    uint64_t number = 0;
    const char *at = text;

    for (; *at >= '0' && *at <= '9' && number <= most; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    if (at == text || *at != '\0' || number > most)
        fail(ctx, FAILURE_USAGE, "%s must be a number from 0 to %u, not '%s'", what, most, text);
    return (uint32_t)number;
}

static uint32_t parse_simd_width(struct context *ctx, const char *text)
{
    if (strcmp(text, "8") != 0 && strcmp(text, "16") != 0 && strcmp(text, "32") != 0)
        fail(ctx, FAILURE_USAGE, "the SIMD width must be 8, 16 or 32, not '%s'", text);
    return parse_number(ctx, "the SIMD width", text, 32);
}

static enum function_control parse_function_control(struct context *ctx, const char *text)
{
    static const char *const names[] = {
        [CALLS_DEFAULT] = "default",
        [CALLS_INLINE] = "inline",
        [CALLS_SUBROUTINE] = "subroutine",
        [CALLS_STACK] = "stack-call",
    };

    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0)
            return (enum function_control)i;
    }
    fail(ctx, FAILURE_USAGE,
         "function control must be default, inline, subroutine or stack-call, not '%s'", text);
}

static bool forbids_contraction(struct context *ctx, const char *text)
{
    if (strcmp(text, "fast") != 0 && strcmp(text, "on") != 0 && strcmp(text, "off") != 0)
        fail(ctx, FAILURE_USAGE, "contraction must be fast, on or off, not '%s'", text);
    return strcmp(text, "off") == 0;
}

static pass_set find_pass(struct context *ctx, const char *name, size_t length)
{
    struct text known = text_new(&ctx->scratch);

    for (uint32_t i = 0; pipeline_pass_name(i); i++) {
        if (names_match(pipeline_pass_name(i), name, length))
            return (pass_set)1 << i;
        text_format(&known, " %s", pipeline_pass_name(i));
    }
    fail(ctx, FAILURE_USAGE, "no pass is called '%.*s'; the passes are:%s",
         (int)(length < MESSAGE_CAPACITY ? length : MESSAGE_CAPACITY), name, text_string(&known));
}

pass_set parse_pass_names(struct context *ctx, const char *names)
{
    pass_set passes = 0;

    do {
        const size_t length = strcspn(names, ",");

        passes |= find_pass(ctx, names, length);
        names += length;
    } while (*names++ == ',');
    return passes;
}

static pass_set parse_optional_passes(struct context *ctx, const char *names)
{
    const pass_set passes = parse_pass_names(ctx, names);

    for (pass_set rest = passes; rest != 0; rest &= rest - 1) {
        if (pipeline_pass_is_required(lowest_bit(rest)))
            fail(ctx, FAILURE_USAGE,
                 "the pass '%s' is needed for correct code and cannot be disabled",
                 pipeline_pass_name(lowest_bit(rest)));
    }
    return passes;
}

static enum grf_mode mode_for_register_count(struct context *ctx, const char *text)
{
    const uint32_t count = parse_number(ctx, "the register file size", text, LARGE_GRF_COUNT);

    return count > REGULAR_GRF_COUNT ? GRF_LARGE : GRF_REGULAR;
}

static enum grf_mode mode_for_thread_count(struct context *ctx, const char *text)
{
    const uint32_t count = strcmp(text, "auto") == 0
                               ? 0
                               : parse_number(ctx, "the number of threads per EU", text, UINT8_MAX);

    if (count == 0)
        return GRF_AUTOMATIC;
    return count <= THREADS_WITH_LARGE_GRF ? GRF_LARGE : GRF_REGULAR;
}

/* IGC's keys tune its own passes, but for these two, which a kernel can tell from their absence. */
static void apply_igc_keys(struct context *ctx, const char *keys)
{
    while (*(keys += strspn(keys, ", ")) != '\0') {
        const size_t length = strcspn(keys, ", ");
        const char *key = arena_string(&ctx->module, keys, length);

        if (skip_prefix(&key, "ForceOCLSIMDWidth=") && strcmp(key, "0") != 0)
            ctx->options.simd_width = parse_simd_width(ctx, key);
        else if (skip_prefix(&key, "DisableEuFusion="))
            ctx->options.disable_eu_fusion = strcmp(key, "0") != 0;
        keys += length;
    }
}

static void allow_unsafe_math(struct options *options)
{
    options->unsafe_math = true;
    options->no_signed_zeros = true;
    options->mad_enable = true;
}

static void apply_option(struct context *ctx, const struct option *option, const char *word,
                         const char *value, struct build_options *parsed)
{
    struct options *options = &ctx->options;

    switch (option->action) {
    case SET_FLAG:
    case CLEAR_FLAG:
        *(bool *)((char *)options + option->detail) = option->action == SET_FLAG;
        break;
    case IGNORE: break;
    case REFUSE: fail(ctx, FAILURE_UNSUPPORTED, "the build option %s is not supported", word);
    case SHORT_ADDRESSES:
        if (!ctx->target->family->has_32_bit_driver)
            fail(ctx, FAILURE_UNSUPPORTED, "the build option %s is not supported on %s", word,
                 ctx->target->name);
        options->has_64_bit_driver = false;
        break;
    case NO_WARNINGS: parsed->no_warnings = true; break;
    case FAIL_ON_SPILL: parsed->fails_on_spill = true; break;
    case LANGUAGE: parsed->language = value; break;
    case IGC_KEYS: apply_igc_keys(ctx, value); break;
    case UNSAFE_MATH: allow_unsafe_math(options); break;
    case RELAXED_MATH:
        allow_unsafe_math(options);
        options->finite_math = true;
        options->relaxed_math = true;
        break;
    case OPTIMISATION_LEVEL:
        options->no_optimise = strcmp(value, "0") == 0 || strcmp(value, "O0") == 0;
        break;
    case ASSERT_ROUTE: options->assert_route = (enum assert_route)option->detail; break;
    case GRF_MODE: options->grf_mode = (enum grf_mode)option->detail; break;
    case KERNEL_GRF_MODE:
        vector_push(&ctx->module, &parsed->kernel_grf_modes,
                    (struct kernel_grf_mode){value, (enum grf_mode)option->detail});
        options->kernel_grf_modes = parsed->kernel_grf_modes.items;
        options->kernel_grf_mode_count = parsed->kernel_grf_modes.count;
        break;
    case GRF_COUNT: options->grf_mode = mode_for_register_count(ctx, value); break;
    case THREADS_PER_EU: options->grf_mode = mode_for_thread_count(ctx, value); break;
    case SIMD_WIDTH: options->simd_width = parse_simd_width(ctx, value); break;
    case REGISTER_LIMIT:
        options->register_limit = parse_number(ctx, "the register limit", value, LARGE_GRF_COUNT);
        break;
    case STACK_SIZE:
        options->stack_bytes = parse_number(ctx, "the stack size", value, MAX_STACK_BYTES);
        break;
    case CACHING:
        *((uint8_t *)options + option->detail) =
            (uint8_t)parse_number(ctx, "a cache policy", value, CACHING_WRITE_BACK);
        break;
    case CONTRACTION: options->no_esimd_contraction = forbids_contraction(ctx, value); break;
    case FUNCTION_CONTROL: options->function_control = parse_function_control(ctx, value); break;
    case DISABLE_PASSES: parsed->disabled_passes |= parse_optional_passes(ctx, value); break;
    }
}

/* Returns null for a word that is ignored. */
static const struct option *recognise(struct context *ctx, const char *word)
{
    const char *name = word;

    if (!skip_prefix(&name, "-"))
        return NULL;
    if (!skip_prefix(&name, "spvgen-"))
        return find_option(shared_options, strip_prefixes(name));
    const struct option *option = find_option(own_options, name);
    if (!option)
        fail(ctx, FAILURE_USAGE, "unknown build option %s", word);
    return option;
}

void parse_build_options(struct context *ctx, const char *text, struct build_options *parsed)
{
    const char *word;

    while (text && (word = next_word(ctx, &text))) {
        const struct option *option = recognise(ctx, word);
        const char *value = "";

        if (!option)
            continue;
        if (option->takes_value) {
            const char *equals = strchr(word, '=');

            value = equals ? equals + 1 : next_word(ctx, &text);
            if (!value && option->action != IGNORE)
                fail(ctx, FAILURE_USAGE, "the build option %s needs a value", word);
        }
        apply_option(ctx, option, word, value, parsed);
    }
    ctx->options.debug_lines |= ctx->options.debug_variables;
}

const char *options_for_driver(struct context *ctx, const struct build_options *parsed)
{
    struct text options = text_new(&ctx->module);

    if (!parsed->language)
        return NULL;
    text_format(&options, "-cl-std=%s%s", parsed->language,
                ctx->options.uniform_work_groups ? " -cl-uniform-work-group-size" : "");
    return text_string(&options);
}
