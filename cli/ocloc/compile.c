/* ocloc's compile command. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/build.h"
#include "cli/constants.h"
#include "cli/ocloc/device_list.h"
#include "cli/ocloc/ocloc.h"

/* Strings are null if not given. */
struct job {
    const char *input, *devices, *exact_output, *output_base, *folder, *cache_folder;
    const char *constants_file, *address_mode, *heapless_mode, *format, *unused;
    bool has_no_suffix, names_options, excludes_ir, allows_caching, is_quiet, wants_help, ignored;
    bool has_options, has_internal_options;
    struct buffer options, internal_options;
    char ***device_options; /* each points at the two values of a -device_options */
    size_t device_option_count;
    struct constants constants;
};

#define MEMBER(name, member)               \
    {                                      \
        name, offsetof(struct job, member) \
    }

struct flag {
    const char *name;
    size_t offset;
};

static const struct flag value_flags[] = {
    MEMBER("-file", input),
    MEMBER("-device", devices),
    MEMBER("-o", exact_output),
    MEMBER("-output", output_base),
    MEMBER("-out_dir", folder),
    MEMBER("-cache_dir", cache_folder),
    MEMBER("-spec_const", constants_file),
    MEMBER("-stateful_address_mode", address_mode),
    MEMBER("-heapless_mode", heapless_mode),
    MEMBER("--format", format),
    MEMBER("-revision_id", unused), /* the code is the same for every stepping and size */
    MEMBER("-config", unused),
};

static const struct flag switches[] = {
    MEMBER("-output_no_suffix", has_no_suffix),
    MEMBER("-options_name", names_options),
    MEMBER("-exclude_ir", excludes_ir),
    MEMBER("-allow_caching", allows_caching),
    MEMBER("-q", is_quiet),
    MEMBER("-qq", is_quiet),
    MEMBER("-h", wants_help),
    MEMBER("--help", wants_help),
    MEMBER("-spirv_input", ignored),
    MEMBER("-64", ignored),
    MEMBER("-v", ignored),
    MEMBER("-force_stos_opt", ignored),
};

static const char *const refused_flags[] = {"-32",       "-llvm_input", "-llvm_text", "-llvm_bc",
                                            "-spv_only", "-cpp_file",   "-gen_file"};

static void *find_member(struct job *job, const struct flag *table, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++) {
        if (is_same(word, table[i].name))
            return (char *)job + table[i].offset;
    }
    return NULL;
}

/* Advances `cursor` to the last word that it uses. */
static enum verdict parse_flag(char ***cursor, struct job *job)
{
    const char *word = **cursor, *value = (*cursor)[1];
    const char **text = find_member(job, value_flags, COUNT_OF(value_flags), word);
    bool *is_set = find_member(job, switches, COUNT_OF(switches), word);

    for (size_t i = 0; i < COUNT_OF(refused_flags); i++) {
        if (is_same(word, refused_flags[i]))
            return complain(BAD_USAGE, "ocloc's option %s is not supported", word);
    }
    if (is_set) {
        *is_set = true;
        return DONE;
    }
    if (text && value) {
        *text = value;
    } else if (is_same(word, "-options") && value) {
        buffer_put_word(&job->options, value);
        job->has_options = true;
    } else if (is_same(word, "-internal_options") && value) {
        buffer_put_word(&job->internal_options, value);
        job->has_internal_options = true;
    } else if (is_same(word, "-device_options") && value && (*cursor)[2]) {
        job->device_options =
            resize(job->device_options, ++job->device_option_count * sizeof *job->device_options);
        job->device_options[job->device_option_count - 1] = ++*cursor;
    } else {
        return complain(BAD_USAGE, "%s is not an option, or lacks its value; see compile --help",
                        word);
    }
    ++*cursor;
    return DONE;
}

static bool is_one_of(const char *value, const char *first, const char *second)
{
    return !value || is_same(value, first) || is_same(value, second);
}

static enum verdict check_job(const struct job *job)
{
    bool applies;

    if (!job->input || !job->devices)
        return complain(BAD_USAGE, "%s is missing", job->devices ? "-file" : "-device");
    if (job->exact_output && (job->output_base || job->has_no_suffix))
        return complain(BAD_USAGE, "-o cannot be used with -output or -output_no_suffix");
    if (job->format && !is_same(job->format, "zebin"))
        return complain(BAD_USAGE, "the format '%s' is not supported, only zebin", job->format);
    if (!is_one_of(job->heapless_mode, "default", "disable"))
        return complain(BAD_USAGE, "-heapless_mode %s is not supported", job->heapless_mode);
    if (!is_one_of(job->address_mode, "default", "bindful") &&
        !is_same(job->address_mode, "bindless"))
        return complain(BAD_USAGE, "unknown -stateful_address_mode %s", job->address_mode);
    for (size_t i = 0; i < job->device_option_count; i++) {
        if (find_in_device_list(job->device_options[i][0], NULL, &applies) != DONE)
            return BAD_USAGE;
    }
    return DONE;
}

/* Without the flag, ocloc takes options from a file beside the input. */
static enum verdict read_side_file(const char *input, const char *suffix, struct buffer *options)
{
    struct buffer path = {0};

    append_stem(&path, input);
    buffer_put(&path, suffix);
    const enum verdict verdict =
        is_regular_file(path.bytes) ? read_text_file(path.bytes, options) : DONE;
    buffer_free(&path);
    return verdict;
}

static enum verdict complete_job(struct job *job)
{
    enum verdict verdict = check_job(job);

    if (verdict == DONE && !job->has_options)
        verdict = read_side_file(job->input, "_options.txt", &job->options);
    if (verdict == DONE && !job->has_internal_options)
        verdict = read_side_file(job->input, "_internal_options.txt", &job->internal_options);
    if (verdict == DONE && job->constants_file)
        verdict = add_constants_from_file(&job->constants, job->constants_file);
    if (job->address_mode && is_same(job->address_mode, "bindless"))
        buffer_put_word(&job->internal_options, "-cl-intel-use-bindless-mode");
    if (job->is_quiet)
        buffer_put_word(&job->internal_options, "-w");
    return verdict;
}

static void add_device_options(const struct job *job, const spvgen_device *device,
                               struct buffer *options)
{
    for (size_t i = 0; i < job->device_option_count; i++) {
        bool applies;

        find_in_device_list(job->device_options[i][0], device, &applies);
        if (applies)
            buffer_put_word(options, job->device_options[i][1]);
    }
}

static enum verdict build_for(const struct job *job, const struct inputs *inputs,
                              const spvgen_device *device, bool embeds_module,
                              struct product *product)
{
    const char *cache_folder = job->cache_folder ? job->cache_folder : "ocloc_cache";
    const struct cache cache = {job->allows_caching ? cache_folder : NULL, DEFAULT_CACHE_BYTES};
    struct buffer options = {0}, internal_options = {0};
    spvgen_request request = SPVGEN_REQUEST_INIT;

    buffer_put(&options, buffer_string(&job->options));
    add_device_options(job, device, &options);
    buffer_put(&internal_options, "-cl-kernel-arg-info"); /* IGC always describes them */
    buffer_put(&internal_options, embeds_module ? " -spvgen-embed-module" : "");
    buffer_put_word(&internal_options, buffer_string(&job->internal_options));
    request.device = device->name;
    request.options = options.bytes;
    request.internal_options = internal_options.bytes;
    request.constants = job->constants.items;
    request.constant_count = job->constants.count;
    const enum verdict verdict = build(inputs, request, &cache, product);
    buffer_free(&options);
    buffer_free(&internal_options);
    return verdict;
}

static enum verdict build_all(const struct job *job, const struct inputs *inputs,
                              const struct device_list *list, struct buffer *output)
{
    /* A runtime that rebuilt the stored module would lose the constants. */
    const bool stores_module = !job->excludes_ir && job->constants.count == 0;
    enum verdict verdict = DONE;

    for (size_t i = 0; i < list->count && verdict == DONE; i++) {
        const struct listed_device *item = &list->items[i];
        struct product product;

        show_progress(i, list->count, item->device.name);
        verdict = build_for(job, inputs, &item->device, stores_module && !list->is_fat, &product);
        if (list->is_fat)
            archive_add(output, item->member_name, product.binary, product.binary_bytes);
        else
            buffer_append(output, product.binary, product.binary_bytes);
        release_product(&product);
    }
    if (list->is_fat && stores_module)
        archive_add_module(output, &inputs->modules[0], buffer_string(&job->options));
    return verdict;
}

static void name_single_binary(const struct job *job, const char *product, struct buffer *path)
{
    if (!job->has_no_suffix)
        buffer_format(path, "_%s.bin", product);
    else if (!ends_with(path->bytes, ".out") && !ends_with(path->bytes, ".exe"))
        buffer_put(path, ".bin");
    for (size_t i = 0; job->names_options && i < job->options.length; i++)
        buffer_append(path, job->options.bytes[i] == ' ' ? "_" : &job->options.bytes[i], 1);
}

static struct buffer output_path(const struct job *job, const struct device_list *list)
{
    const char *name = job->exact_output ? job->exact_output : job->output_base;
    struct buffer path = {0};

    buffer_format(&path, "%s%s", job->folder ? job->folder : "", job->folder ? "/" : "");
    if (name)
        buffer_put(&path, name);
    else
        append_stem(&path, base_name(job->input));
    if (list->is_fat && !name)
        buffer_put(&path, ".ar");
    else if (!list->is_fat && !job->exact_output)
        name_single_binary(job, list->items[0].device.product_name, &path);
    return path;
}

static enum verdict run_job(const struct job *job)
{
    struct device_list list;
    struct inputs inputs;
    struct buffer output = {0};
    enum verdict verdict = parse_device_list(job->devices, &list);

    if (verdict != DONE)
        return verdict;
    struct buffer path = output_path(job, &list);
    verdict = load_inputs(&inputs, &job->input, 1);
    if (verdict == DONE)
        verdict = protect_inputs(&inputs, path.bytes);
    if (verdict == DONE)
        verdict = build_all(job, &inputs, &list, &output);
    if (verdict == DONE && job->folder)
        verdict = make_folder(job->folder);
    if (verdict == DONE)
        verdict = write_file(path.bytes, output.bytes, output.length);
    clear_progress();
    if (verdict == DONE && !job->is_quiet)
        puts("Build succeeded.");
    release_inputs(&inputs);
    buffer_free(&output);
    buffer_free(&path);
    return verdict;
}

enum verdict ocloc_compile(char **words, const char *default_folder, const char *default_base)
{
    struct job job = {.folder = default_folder};
    enum verdict verdict = DONE;

    for (; *words && verdict == DONE; words++)
        verdict = parse_flag(&words, &job);
    if (!job.output_base && !job.exact_output)
        job.output_base = default_base;
    if (job.folder && *job.folder == '\0')
        job.folder = NULL;
    if (verdict == DONE && !job.wants_help)
        verdict = complete_job(&job);
    if (verdict == DONE)
        verdict = job.wants_help ? ocloc_print_help() : run_job(&job);
    buffer_free(&job.options);
    buffer_free(&job.internal_options);
    free(job.device_options);
    free(job.constants.items);
    return verdict;
}
