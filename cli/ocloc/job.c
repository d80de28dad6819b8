/* Reads the options of ocloc's compile command. */
#include "cli/ocloc/job.h"

#include <stdlib.h>

#define LARGE_BUFFERS "-cl-intel-greater-than-4GB-buffer-required"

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
    MEMBER("-spirv_input", takes_module),
    MEMBER("-spv_only", wants_only_module),
    MEMBER("-gen_file", wants_gen_file),
    MEMBER("-cpp_file", wants_cpp_file),
    MEMBER(LARGE_BUFFERS, has_large_buffers),
    MEMBER("-64", ignored),
    MEMBER("-m64", ignored),
    MEMBER("-v", ignored),
    MEMBER("-force_stos_opt", ignored),
};

static const char *const refused_flags[] = {"-32", "-m32", "-llvm_input", "-llvm_text", "-llvm_bc"};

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

    if (!job->devices && !job->wants_only_module)
        return complain(BAD_USAGE, "-device is missing");
    if (!job->input)
        return complain(BAD_USAGE, "-file is missing");
    if (job->exact_output &&
        (job->output_base || job->has_no_suffix || job->wants_gen_file || job->wants_cpp_file))
        return complain(
            BAD_USAGE, "-o cannot be used with -output, -output_no_suffix, -gen_file or -cpp_file");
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
    if (job->has_large_buffers)
        buffer_put_word(&job->internal_options, LARGE_BUFFERS);
    if (job->is_quiet)
        buffer_put_word(&job->internal_options, "-w");
    return verdict;
}

void add_options_for(const struct job *job, const spvgen_device *device, struct buffer *options)
{
    buffer_put(options, buffer_string(&job->options));
    for (size_t i = 0; i < job->device_option_count; i++) {
        bool applies;

        find_in_device_list(job->device_options[i][0], device, &applies);
        if (applies)
            buffer_put_word(options, job->device_options[i][1]);
    }
}

enum verdict parse_job(char **words, const char *default_folder, const char *default_base,
                       struct job *job)
{
    enum verdict verdict = DONE;

    *job = (struct job){.folder = default_folder};
    for (; *words && verdict == DONE; words++)
        verdict = parse_flag(&words, job);
    if (!job->output_base && !job->exact_output)
        job->output_base = default_base;
    if (job->folder && *job->folder == '\0')
        job->folder = NULL;
    return verdict == DONE && !job->wants_help ? complete_job(job) : verdict;
}

void release_job(struct job *job)
{
    buffer_free(&job->options);
    buffer_free(&job->internal_options);
    free(job->device_options);
    free(job->constants.items);
}
