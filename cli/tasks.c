#define _POSIX_C_SOURCE 200809L
#include "cli/tasks.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/build.h"
#include "cli/report/report.h"
#include "cli/tables.h"

static uint64_t read_clock(void *user)
{
    struct timespec now;

    (void)user;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static spvgen_request make_request(const struct arguments *arguments)
{
    spvgen_request request = SPVGEN_REQUEST_INIT;

    request.device = arguments->device;
    request.options = arguments->options.bytes;
    request.constants = arguments->constants.items;
    request.constant_count = arguments->constants.count;
    request.thread_count = (uint32_t)arguments->thread_count;
    request.memory_limit_bytes = (size_t)arguments->memory_limit_bytes;
    request.dump_after = arguments->dump_after.bytes;
    request.read_clock = arguments->wants_pass_times ? read_clock : NULL;
    request.wanted = (arguments->wants_assembly ? SPVGEN_WANT_ASSEMBLY : 0) |
                     (arguments->wants_statistics ? SPVGEN_WANT_STATISTICS : 0);
    return request;
}

static bool declares_constant(const spvgen_result *declared, uint32_t id)
{
    const spvgen_constant_info *info;

    for (size_t i = 0; (info = spvgen_result_constant(declared, i)); i++) {
        if (info->id == id)
            return true;
    }
    return false;
}

/* The library ignores unknown ids, as runtimes expect, but here one is likely a typing mistake. */
static enum verdict check_constants(const struct constants *constants, const struct inputs *inputs)
{
    spvgen_result *declared = NULL;
    const enum verdict verdict = constants->count > 0 ? list_constants(inputs, &declared) : DONE;

    for (size_t i = 0; i < constants->count && verdict == DONE; i++) {
        if (!declares_constant(declared, constants->items[i].id))
            fprintf(stderr, "spvgen: warning: the input has no specialization constant %u\n",
                    constants->items[i].id);
    }
    spvgen_result_free(declared);
    return verdict;
}

static enum verdict deliver(const struct arguments *arguments, const struct product *product,
                            const char *output)
{
    const char *assembly = spvgen_result_assembly(product->result);

    if (arguments->wants_assembly)
        return write_file(output, assembly, strlen(assembly));
    return write_file(output, product->binary, product->binary_bytes);
}

static enum verdict compile_inputs(const struct arguments *arguments, const struct inputs *inputs,
                                   const char *output)
{
    const spvgen_request request = make_request(arguments);
    FILE *insight = is_same(output, "-") ? stderr : stdout;
    struct product product;
    enum verdict verdict = build(inputs, request, &arguments->cache, &product);

    print_dumps(insight, product.result);
    if (verdict == DONE && arguments->wants_statistics)
        print_statistics(insight, product.result);
    if (verdict == DONE && arguments->wants_pass_times)
        print_pass_times(insight, product.result);
    if (verdict == DONE && arguments->report)
        verdict = write_report(arguments->report, inputs, request);
    if (verdict == DONE)
        verdict = deliver(arguments, &product, output);
    release_product(&product);
    return verdict;
}

static enum verdict compile_files(const struct arguments *arguments, const char *const *paths,
                                  size_t count, const char *output)
{
    struct inputs inputs;

    if (is_same(output, "-") && !arguments->wants_assembly && isatty(STDOUT_FILENO))
        return complain(BAD_USAGE, "a binary is not written to a terminal; name a file with -o");
    if (arguments->report &&
        (is_same(arguments->report, output) || is_same_file(arguments->report, output)))
        return complain(BAD_USAGE, "the report and the output are the same file");
    enum verdict verdict = load_inputs(&inputs, paths, count);
    if (verdict == DONE && arguments->report)
        verdict = protect_inputs(&inputs, arguments->report);
    if (verdict == DONE)
        verdict = protect_inputs(&inputs, output);
    if (verdict == DONE)
        verdict = translate_sources(&inputs, arguments->device, buffer_string(&arguments->options));
    if (verdict == DONE)
        verdict = check_constants(&arguments->constants, &inputs);
    if (verdict == DONE)
        verdict = compile_inputs(arguments, &inputs, output);
    release_inputs(&inputs);
    return verdict;
}

static enum verdict compile_together(const struct arguments *arguments)
{
    struct buffer output = {0};

    if (arguments->output) {
        buffer_put(&output, arguments->output);
    } else if (arguments->wants_assembly || is_same(arguments->inputs[0], "-")) {
        buffer_put(&output, "-");
    } else {
        append_stem(&output, base_name(arguments->inputs[0]));
        buffer_put(&output, ".bin");
    }
    const enum verdict verdict =
        compile_files(arguments, arguments->inputs, arguments->input_count, output.bytes);
    buffer_free(&output);
    return verdict;
}

static struct buffer batch_output(const struct arguments *arguments, size_t index)
{
    struct buffer output = {0};

    buffer_format(&output, "%s/", arguments->output ? arguments->output : ".");
    append_stem(&output, base_name(arguments->inputs[index]));
    buffer_put(&output, arguments->wants_assembly ? ".asm" : ".bin");
    return output;
}

static enum verdict prepare_batch(const struct arguments *arguments, const struct buffer *outputs)
{
    for (size_t i = 0; i < arguments->input_count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (is_same(outputs[earlier].bytes, outputs[i].bytes))
                return complain(BAD_USAGE, "%s and %s would both be written to %s",
                                arguments->inputs[earlier], arguments->inputs[i], outputs[i].bytes);
        }
    }
    return arguments->output ? make_folder(arguments->output) : DONE;
}

/* A module that fails does not stop the others, but a bad option does. */
static enum verdict compile_each(const struct arguments *arguments)
{
    const size_t count = arguments->input_count;
    struct buffer *outputs = resize(NULL, count * sizeof *outputs);
    size_t failure_count = 0;

    for (size_t i = 0; i < count; i++)
        outputs[i] = batch_output(arguments, i);
    enum verdict verdict = prepare_batch(arguments, outputs);
    for (size_t i = 0; i < count && verdict == DONE; i++) {
        show_progress(i, count, arguments->inputs[i]);
        const enum verdict own =
            compile_files(arguments, &arguments->inputs[i], 1, outputs[i].bytes);
        if (own == BAD_USAGE || own == UNKNOWN_DEVICE)
            verdict = own;
        failure_count += own != DONE;
    }
    clear_progress();
    for (size_t i = 0; i < count; i++)
        buffer_free(&outputs[i]);
    free(outputs);
    if (verdict == DONE && failure_count > 0)
        return complain(BUILD_FAILED, "%zu of %zu modules failed", failure_count, count);
    return verdict;
}

static enum verdict show_constants(const struct arguments *arguments)
{
    struct inputs inputs;
    spvgen_result *result = NULL;
    enum verdict verdict = load_inputs(&inputs, arguments->inputs, arguments->input_count);

    if (verdict == DONE)
        verdict = translate_sources(&inputs, arguments->device, buffer_string(&arguments->options));
    if (verdict == DONE)
        verdict = list_constants(&inputs, &result);
    print_constants(result);
    spvgen_result_free(result);
    release_inputs(&inputs);
    return verdict;
}

static enum verdict transform_text(const struct arguments *arguments)
{
    const char *output = arguments->output ? arguments->output : "-";
    struct inputs inputs;
    spvgen_result *result = NULL;
    enum verdict verdict = read_inputs(&inputs, arguments->inputs, arguments->input_count);

    if (verdict == DONE)
        verdict = protect_inputs(&inputs, output);
    if (verdict == DONE)
        verdict = run_passes(&inputs, make_request(arguments), arguments->passes.bytes, &result);
    if (verdict == DONE) {
        const char *text = spvgen_result_dump(result, 0)->text;

        verdict = write_file(output, text, strlen(text));
    }
    spvgen_result_free(result);
    release_inputs(&inputs);
    return verdict;
}

static enum verdict run_task(const struct arguments *arguments)
{
    switch (arguments->task) {
    case TASK_COMPILE: return compile_together(arguments);
    case TASK_BATCH: return compile_each(arguments);
    case TASK_RUN_PASS: return transform_text(arguments);
    case TASK_LIST_CONSTANTS: return show_constants(arguments);
    case TASK_HELP: print_help(); break;
    case TASK_VERSION: printf("spvgen %s\nbuild %s\n", spvgen_version(), spvgen_build_id()); break;
    case TASK_LIST_DEVICES: print_devices(); break;
    case TASK_LIST_PASSES: print_passes(); break;
    }
    return DONE;
}

enum verdict run_own_command(char **words)
{
    struct arguments arguments;
    enum verdict verdict = parse_arguments(words, &arguments);

    if (verdict == DONE)
        verdict = run_task(&arguments);
    release_arguments(&arguments);
    return verdict;
}
