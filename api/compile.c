/* The API entries that take a request. Each checks it, then works under one context_try. */
#include "api/build_options.h"
#include "api/cache_key.h"
#include "api/result.h"
#include "base/bits.h"
#include "frontend_spirv/reader.h"
#include "target/target.h"

enum { MAX_MODULES = 4096, MAX_CONSTANTS = 1 << 20, MAX_THREADS = 64, SUGGESTED_DEVICES = 3 };

enum { ALL_WANTED = SPVGEN_WANT_ASSEMBLY | SPVGEN_WANT_STATISTICS | SPVGEN_WANT_PRESSURE };

/* The size of the request in the first release; callers built against it stay valid. */
#define FIRST_REQUEST_BYTES (offsetof(spvgen_request, memory_limit_bytes) + sizeof(size_t))

struct call {
    spvgen_request request; /* a full-sized copy */
    bool request_is_understood;
    bool device_is_unknown;
    bool fails_on_spill;
    spvgen_result *result;
    spvgen_key *key;
    const char *passes;
};

/* A request from a newer header is understood if it leaves the newer members zero. */
static bool copy_request(spvgen_request *copy, const spvgen_request *request)
{
    if (!request || request->struct_size < FIRST_REQUEST_BYTES)
        return false;
    const size_t size_bytes = request->struct_size;
    memcpy(copy, request, size_bytes < sizeof *copy ? size_bytes : sizeof *copy);
    for (size_t i = sizeof *copy; i < size_bytes; i++) {
        if (((const char *)request)[i] != 0)
            return false;
    }
    return true;
}

static void check_request(struct context *ctx, struct call *call)
{
    const spvgen_request *request = &call->request;

    if (!call->request_is_understood)
        fail(ctx, FAILURE_USAGE,
             "the request is null, lacks SPVGEN_REQUEST_INIT or uses a newer spvgen's members");
    if (request->wanted & ~(uint32_t)ALL_WANTED)
        fail(ctx, FAILURE_USAGE, "the request wants something that only a newer spvgen produces");
    if (!request->allocate != !request->release)
        fail(ctx, FAILURE_USAGE, "the request must set both allocate and release, or neither");
    if (request->module_count == 0 || !request->modules)
        fail(ctx, FAILURE_USAGE, "the request has no module");
    if (request->module_count > MAX_MODULES)
        fail(ctx, FAILURE_LIMIT, "more than %d modules cannot be linked", MAX_MODULES);
    if (request->constant_count > MAX_CONSTANTS)
        fail(ctx, FAILURE_LIMIT, "more than %d specialization constants are set", MAX_CONSTANTS);
    if (request->constant_count > 0 && !request->constants)
        fail(ctx, FAILURE_USAGE, "the request's constants are null");
    for (size_t i = 0; i < request->module_count; i++) {
        if (!request->modules[i].bytes && request->modules[i].size_bytes > 0)
            fail(ctx, FAILURE_USAGE, "the bytes of module %zu are null", i);
    }
    if (request->module_count == 1)
        call->result->module_name = request->modules[0].name;
}

static _Noreturn void refuse_device(struct context *ctx, const char *name)
{
    const struct target *nearest[SUGGESTED_DEVICES];
    const uint32_t count = target_suggest(name, nearest, SUGGESTED_DEVICES);
    const char *reason = target_find_refusal(name);
    struct text names = text_new(&ctx->scratch);

    if (reason)
        fail(ctx, FAILURE_USAGE, "cannot compile for %.64s: %s", name, reason);
    for (uint32_t i = 0; i < count; i++)
        text_format(&names, "%s%s", i == 0 ? "; the nearest known are " : ", ", nearest[i]->name);
    fail(ctx, FAILURE_USAGE, "unknown device '%.64s'%s", name, text_string(&names));
}

static void choose_device(struct context *ctx, struct call *call)
{
    const char *name = call->request.device;

    if (!name)
        fail(ctx, FAILURE_USAGE, "the request names no device");
    ctx->target = target_find(name);
    call->device_is_unknown = !ctx->target;
    if (!ctx->target)
        refuse_device(ctx, name);
}

static const struct spirv_input *copy_modules(struct context *ctx, const spvgen_request *request)
{
    struct spirv_input *inputs =
        arena_array(&ctx->module, struct spirv_input, request->module_count);

    for (size_t i = 0; i < request->module_count; i++) {
        const spvgen_module *module = &request->modules[i];

        inputs[i] = (struct spirv_input){module->bytes, module->size_bytes, module->name};
    }
    return inputs;
}

static void copy_constants(struct context *ctx, const spvgen_request *request)
{
    struct spec_constant *constants =
        arena_array(&ctx->module, struct spec_constant, request->constant_count);

    for (size_t i = 0; i < request->constant_count; i++)
        constants[i] = (struct spec_constant){request->constants[i].id, request->constants[i].bits};
    ctx->options.spec_constants = constants;
    ctx->options.spec_constant_count = (uint32_t)request->constant_count;
}

static void share_out_constants(struct context *ctx, const spvgen_request *request)
{
    uint32_t *starts = arena_array(&ctx->module, uint32_t, request->module_count + 1);
    size_t left = request->constant_count, i = 0;

    for (; i < request->module_count && request->module_constant_counts[i] <= left; i++) {
        left -= request->module_constant_counts[i];
        starts[i + 1] = (uint32_t)(request->constant_count - left);
    }
    if (i < request->module_count || left > 0)
        fail(ctx, FAILURE_USAGE, "module_constant_counts does not add up to constant_count");
    ctx->options.spec_constant_starts = starts;
}

static pass_set passes_to_dump(struct context *ctx, const char *names)
{
    if (!names)
        return 0;
    return strcmp(names, "all") == 0 ? ~(pass_set)0 : parse_pass_names(ctx, names);
}

static struct request prepare(struct context *ctx, struct call *call)
{
    const spvgen_request *request = &call->request;
    struct build_options parsed = {0};

    check_request(ctx, call);
    choose_device(ctx, call);
    ctx->options.buffers_over_4gib = ctx->target->family->has_large_buffers;
    parse_build_options(ctx, request->options, &parsed);
    parse_build_options(ctx, request->internal_options, &parsed);
    copy_constants(ctx, request);
    if (request->module_constant_counts)
        share_out_constants(ctx, request);
    ctx->options.recorded_options =
        ctx->options.embed_module ? request->options : options_for_driver(ctx, &parsed);
    ctx->options.want_assembly = request->wanted & SPVGEN_WANT_ASSEMBLY;
    ctx->options.want_pressure = request->wanted & SPVGEN_WANT_PRESSURE;
    ctx->want_statistics = request->wanted & SPVGEN_WANT_STATISTICS;
    call->result->no_warnings = parsed.no_warnings;
    call->fails_on_spill = parsed.fails_on_spill;
    return (struct request){
        .modules = copy_modules(ctx, request),
        .module_count = (uint32_t)request->module_count,
        .dumped = passes_to_dump(ctx, request->dump_after),
        .disabled = parsed.disabled_passes,
        .read_clock = request->read_clock,
        .thread_count = min_u32(max_u32(request->thread_count, 1), MAX_THREADS),
    };
}

static void refuse_spills(struct context *ctx, const struct outcome *outcome)
{
    for (uint32_t i = 0; i < outcome->kernels.count; i++) {
        ctx->where = (struct location){.kernel = outcome->kernels.items[i].name};
        if (outcome->kernels.items[i].spill_bytes > 0)
            fail(ctx, FAILURE_LIMIT, "the kernel spills, which -cl-intel-fail-on-spill forbids");
    }
}

static void compile(struct context *ctx, void *data)
{
    struct call *call = data;
    const struct request request = prepare(ctx, call);

    pipeline_run(ctx, &request, &call->result->outcome);
    if (call->fails_on_spill)
        refuse_spills(ctx, &call->result->outcome);
    if (call->result->outcome.kernels.count == 0 && !ctx->options.library) {
        ctx->where = (struct location){0};
        warn(ctx, "the binary has no kernel; -library-compilation keeps exported functions");
    }
}

static void run_pass(struct context *ctx, void *data)
{
    struct call *call = data;
    const struct request request = prepare(ctx, call);

    if (!call->passes)
        fail(ctx, FAILURE_USAGE, "no pass is named");
    pipeline_run_on_text(ctx, &request, parse_pass_names(ctx, call->passes),
                         &call->result->outcome);
}

static void query_constants(struct context *ctx, void *data)
{
    struct call *call = data;

    check_request(ctx, call);
    const uint32_t input_count = (uint32_t)call->request.module_count;
    const struct spirv_input *inputs = copy_modules(ctx, &call->request);
    uint32_t count;
    const struct spirv_spec_constant *found =
        spirv_list_spec_constants(ctx, inputs, input_count, &count);
    for (uint32_t i = 0; i < count; i++)
        vector_push(&ctx->module, &call->result->constants,
                    (spvgen_constant_info){found[i].id, found[i].size_bytes});
}

static void make_key(struct context *ctx, void *data)
{
    struct call *call = data;

    prepare(ctx, call);
    *call->key = hash_request(&call->request, ctx->target);
}

static spvgen_status status_of(enum failure failure)
{
    static const spvgen_status statuses[] = {
        [FAILURE_NONE] = SPVGEN_OK,
        [FAILURE_INVALID] = SPVGEN_INVALID_INPUT,
        [FAILURE_UNSUPPORTED] = SPVGEN_UNSUPPORTED,
        [FAILURE_LIMIT] = SPVGEN_LIMIT_EXCEEDED,
        [FAILURE_USAGE] = SPVGEN_BAD_REQUEST,
        [FAILURE_MEMORY] = SPVGEN_OUT_OF_MEMORY,
        [FAILURE_CANCELLED] = SPVGEN_CANCELLED,
        [FAILURE_INTERNAL] = SPVGEN_INTERNAL_ERROR,
    };

    return statuses[failure];
}

static spvgen_status serve(const spvgen_request *request, void (*work)(struct context *, void *),
                           struct call call, spvgen_result **handed_back)
{
    call.request_is_understood = copy_request(&call.request, request);
    spvgen_result *result = call.result = result_new(&call.request);
    if (handed_back)
        *handed_back = result;
    if (!result)
        return SPVGEN_OUT_OF_MEMORY;

    result->status = status_of(context_try(&result->ctx, work, &call));
    if (call.device_is_unknown && result->status == SPVGEN_BAD_REQUEST)
        result->status = SPVGEN_UNKNOWN_DEVICE;
    result_finish(result);
    const spvgen_status status = result->status;
    if (!handed_back)
        spvgen_result_free(result);
    return status;
}

spvgen_status spvgen_compile(const spvgen_request *request, spvgen_result **result)
{
    return serve(request, compile, (struct call){0}, result);
}

spvgen_status spvgen_run_pass(const spvgen_request *request, const char *passes,
                              spvgen_result **result)
{
    return serve(request, run_pass, (struct call){.passes = passes}, result);
}

spvgen_status spvgen_query_constants(const spvgen_request *request, spvgen_result **result)
{
    return serve(request, query_constants, (struct call){0}, result);
}

spvgen_status spvgen_cache_key(const spvgen_request *request, spvgen_key *key)
{
    return key ? serve(request, make_key, (struct call){.key = key}, NULL) : SPVGEN_BAD_REQUEST;
}
