/* The files that ocloc's compile command writes, and their names. */
#include <ctype.h>
#include <string.h>

#include "cli/ocloc/job.h"

enum { MOST_OUTPUTS = 4, WORDS_PER_LINE = 8 };

struct outputs {
    struct {
        struct buffer path;
        const void *bytes;
        size_t size_bytes;
    } items[MOST_OUTPUTS];
    size_t count;
};

/* Returns its path, which so far has the folder and the name that was given, or the input's. */
static struct buffer *add_output(struct outputs *outputs, const struct job *job, const void *bytes,
                                 size_t size_bytes)
{
    const char *name = job->exact_output ? job->exact_output : job->output_base;
    struct buffer *path = &outputs->items[outputs->count].path;

    outputs->items[outputs->count].bytes = bytes;
    outputs->items[outputs->count++].size_bytes = size_bytes;
    buffer_format(path, "%s%s", job->folder ? job->folder : "", job->folder ? "/" : "");
    if (name)
        buffer_put(path, name);
    else
        append_stem(path, base_name(job->input));
    return path;
}

static void end_name(struct buffer *path, const struct job *job, const char *product,
                     const char *extension)
{
    const bool is_final_binary = job->has_no_suffix && is_same(extension, ".bin");

    if (job->exact_output)
        return;
    if (!job->has_no_suffix)
        buffer_format(path, "_%s", product);
    /* DPC++ relies on these two staying as they are. */
    if (!is_final_binary || !(ends_with(path->bytes, ".out") || ends_with(path->bytes, ".exe")))
        buffer_put(path, extension);
    if (!job->names_options || is_final_binary || is_same(extension, ".cpp"))
        return;
    for (size_t i = 0; i < job->options.length; i++)
        buffer_append(path, job->options.bytes[i] == ' ' ? "_" : &job->options.bytes[i], 1);
}

/* "copy_buffer.cl" gives "CopyBuffer". Where ocloc's would be no identifier, this one is. */
static void name_array(const char *input, struct buffer *name)
{
    struct buffer stem = {0};
    bool starts_word = true;

    append_stem(&stem, base_name(input));
    for (const char *at = buffer_string(&stem); *at; at++) {
        const unsigned char letter = (unsigned char)*at;

        if (isdigit(letter) && name->length == 0)
            buffer_put(name, "_");
        if (isalnum(letter))
            buffer_format(name, "%c", starts_word ? toupper(letter) : letter);
        starts_word = !isalnum(letter) || (starts_word && isdigit(letter));
    }
    buffer_free(&stem);
}

static void write_array(const char *input, const char *product, const struct buffer *binary,
                        struct buffer *text)
{
    const size_t count = (binary->length + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    struct buffer name = {0};

    name_array(input, &name);
    buffer_format(text,
                  "#include <cstddef>\n#include <cstdint>\n\n"
                  "size_t %sBinarySize_%s = %zu;\nuint32_t %sBinary_%s[%zu] = {",
                  buffer_string(&name), product, binary->length, buffer_string(&name), product,
                  count);
    for (size_t i = 0; i < count; i++) {
        const size_t left = binary->length - i * sizeof(uint32_t);
        uint32_t word = 0;

        memcpy(&word, binary->bytes + i * sizeof word, left < sizeof word ? left : sizeof word);
        buffer_format(text, "%s0x%08x,", i % WORDS_PER_LINE == 0 ? "\n    " : " ", word);
    }
    buffer_put(text, "\n};\n");
    buffer_free(&name);
}

static void list_outputs(const struct job *job, const struct device_list *list,
                         const struct file *module, const struct buffer *binary,
                         struct buffer *array, struct outputs *outputs)
{
    const char *product = list->count > 0 ? list->items[0].device.product_name : "";

    if (list->is_fat && !job->wants_only_module) {
        struct buffer *path = add_output(outputs, job, binary->bytes, binary->length);

        buffer_put(path, job->exact_output || job->output_base ? "" : ".ar");
        return;
    }
    if (job->wants_only_module || (module->size_bytes > 0 && !job->exact_output))
        end_name(add_output(outputs, job, module->bytes, module->size_bytes), job, product, ".spv");
    if (job->wants_only_module)
        return;
    if (job->wants_gen_file)
        end_name(add_output(outputs, job, binary->bytes, binary->length), job, product, ".gen");
    if (job->wants_cpp_file) {
        write_array(job->input, product, binary, array);
        end_name(add_output(outputs, job, array->bytes, array->length), job, product, ".cpp");
    }
    end_name(add_output(outputs, job, binary->bytes, binary->length), job, product, ".bin");
}

enum verdict write_outputs(const struct job *job, const struct inputs *inputs,
                           const struct device_list *list, const struct file *module,
                           const struct buffer *binary)
{
    struct outputs outputs = {0};
    struct buffer array = {0};
    enum verdict verdict = DONE;

    list_outputs(job, list, module, binary, &array, &outputs);
    for (size_t i = 0; i < outputs.count && verdict == DONE; i++)
        verdict = protect_inputs(inputs, outputs.items[i].path.bytes);
    if (verdict == DONE && job->folder)
        verdict = make_folder(job->folder);
    for (size_t i = 0; i < outputs.count; i++) {
        if (verdict == DONE)
            verdict = write_file(outputs.items[i].path.bytes, outputs.items[i].bytes,
                                 outputs.items[i].size_bytes);
        buffer_free(&outputs.items[i].path);
    }
    buffer_free(&array);
    return verdict;
}
