/* ocloc's compile command: source to module, and module to a binary for each device. */
#include <stdio.h>

#include "cli/build.h"
#include "cli/ocloc/invocation.h"
#include "cli/ocloc/job.h"
#include "cli/ocloc/ocloc.h"
#include "cli/source/source.h"

/* The job's input. A source means something else under other options or extensions, so its module
 * is made again when a device has those. */
struct program {
    struct inputs inputs;
    bool is_source;
    struct file module;
    struct buffer options;
    abilities has;
};

static enum verdict prepare_module(const struct job *job, struct program *program, abilities has,
                                   const char *options)
{
    const struct source source = {job->input,
                                  &program->inputs.files[0],
                                  invocation_headers(),
                                  has,
                                  options,
                                  buffer_string(&job->internal_options),
                                  job->is_quiet};

    if (!program->is_source || (program->module.bytes && program->has == has &&
                                is_same(buffer_string(&program->options), options)))
        return DONE;
    close_file(&program->module);
    buffer_free(&program->options);
    buffer_put(&program->options, options);
    program->has = has;
    const enum verdict verdict = translate_source(&source, &program->module);
    program->inputs.modules[0].bytes = program->module.bytes;
    program->inputs.modules[0].size_bytes = program->module.size_bytes;
    return verdict;
}

static enum verdict build_for(const struct job *job, struct program *program,
                              const spvgen_device *device, bool embeds_module,
                              struct product *product)
{
    const char *cache_folder = job->cache_folder ? job->cache_folder : "ocloc_cache";
    const struct cache cache = {job->allows_caching ? cache_folder : NULL, DEFAULT_CACHE_BYTES};
    struct buffer options = {0}, internal_options = {0};
    spvgen_request request = SPVGEN_REQUEST_INIT;

    add_options_for(job, device, &options);
    buffer_put(&internal_options, "-cl-kernel-arg-info"); /* IGC always describes them */
    buffer_put(&internal_options, embeds_module ? " -spvgen-embed-module" : "");
    buffer_put_word(&internal_options, buffer_string(&job->internal_options));
    request.device = device->name;
    request.options = options.bytes;
    request.internal_options = internal_options.bytes;
    request.constants = job->constants.items;
    request.constant_count = job->constants.count;

    enum verdict verdict =
        prepare_module(job, program, abilities_of(device), buffer_string(&options));
    if (verdict == DONE)
        verdict = build(&program->inputs, request, &cache, product);
    buffer_free(&options);
    buffer_free(&internal_options);
    return verdict;
}

static enum verdict build_all(const struct job *job, struct program *program,
                              const struct device_list *list, struct buffer *output)
{
    /* A runtime that rebuilt the stored module would lose the constants. */
    const bool stores_module = !job->excludes_ir && job->constants.count == 0;
    const bool shares_module = list->is_fat && !program->is_source;
    enum verdict verdict = DONE;

    for (size_t i = 0; i < list->count && verdict == DONE; i++) {
        const struct listed_device *item = &list->items[i];
        struct product product = {0};

        show_progress(i, list->count, item->device.name);
        verdict = build_for(job, program, &item->device, stores_module && !shares_module, &product);
        if (list->is_fat)
            archive_add(output, item->member_name, product.binary, product.binary_bytes);
        else
            buffer_append(output, product.binary, product.binary_bytes);
        release_product(&product);
    }
    if (shares_module && stores_module)
        archive_add_module(output, &program->inputs.modules[0], buffer_string(&job->options));
    return verdict;
}

/* One module serves all the devices. Without any, ocloc offers images and no doubles. */
static enum verdict make_only_module(const struct job *job, struct program *program,
                                     const struct device_list *list)
{
    struct buffer options = {0};

    if (!program->is_source)
        return complain(BAD_USAGE, "-spv_only takes OpenCL C, which %s is not", job->input);
    add_options_for(job, list->count > 0 ? &list->items[0].device : NULL, &options);
    const enum verdict verdict =
        prepare_module(job, program, list->count > 0 ? common_abilities(list) : HAS_IMAGES,
                       buffer_string(&options));
    buffer_free(&options);
    return verdict;
}

static enum verdict run_job(const struct job *job)
{
    struct device_list list = {0};
    struct program program = {0};
    struct buffer binary = {0};
    enum verdict verdict = job->devices ? parse_device_list(job->devices, &list) : DONE;

    if (verdict == DONE)
        verdict = load_inputs(&program.inputs, &job->input, 1);
    program.is_source = verdict == DONE && is_source(&program.inputs, 0, !job->takes_module);
    if (program.is_source && job->takes_module)
        verdict = complain(BUILD_FAILED, "%s is OpenCL C: leave out -spirv_input", job->input);
    if (verdict == DONE)
        verdict = job->wants_only_module ? make_only_module(job, &program, &list)
                                         : build_all(job, &program, &list, &binary);
    if (verdict == DONE)
        verdict = write_outputs(job, &program.inputs, &list, &program.module, &binary);
    clear_progress();
    if (verdict == DONE && !job->is_quiet)
        puts("Build succeeded.");
    release_inputs(&program.inputs);
    close_file(&program.module);
    buffer_free(&program.options);
    buffer_free(&binary);
    return verdict;
}

enum verdict ocloc_compile(char **words, const char *default_folder, const char *default_base)
{
    struct job job;
    enum verdict verdict = parse_job(words, default_folder, default_base, &job);

    if (verdict == DONE)
        verdict = job.wants_help ? ocloc_print_help() : run_job(&job);
    release_job(&job);
    return verdict;
}
