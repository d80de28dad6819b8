/* Writes the compile's facts as JSON into the page of cli/report/, whose script draws them. */
#include "cli/report/report.h"

#include <stdlib.h>
#include <string.h>

#include "cli/tables.h"
#include "report_page.h"

/* The escapes also keep the text from ending the script element that holds it. */
static void put_text(struct buffer *json, const char *text, size_t length)
{
    buffer_put(json, "\"");
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\n')
            buffer_put(json, "\\n");
        else if ((unsigned char)text[i] < ' ' || strchr("\"\\<", text[i]))
            buffer_format(json, "\\u%04x", (unsigned)text[i]);
        else
            buffer_append(json, &text[i], 1);
    }
    buffer_put(json, "\"");
}

static void begin_item(struct buffer *json)
{
    buffer_put(json, strchr("[{", json->bytes[json->length - 1]) ? "" : ",");
}

static void put_key(struct buffer *json, const char *key)
{
    begin_item(json);
    buffer_format(json, "\"%s\":", key);
}

static void put_string(struct buffer *json, const char *key, const char *string)
{
    put_key(json, key);
    if (string)
        put_text(json, string, strlen(string));
    else
        buffer_put(json, "null");
}

static void put_number(struct buffer *json, const char *key, uint32_t number)
{
    put_key(json, key);
    buffer_format(json, "%u", number);
}

static void begin_object(struct buffer *json)
{
    begin_item(json);
    buffer_put(json, "{");
}

static void put_arguments(struct buffer *json, const spvgen_kernel *kernel)
{
    static const char *const kinds[] = {
        [SPVGEN_ARGUMENT_VALUE] = "value",       [SPVGEN_ARGUMENT_GLOBAL] = "global",
        [SPVGEN_ARGUMENT_CONSTANT] = "constant", [SPVGEN_ARGUMENT_LOCAL] = "local",
        [SPVGEN_ARGUMENT_IMAGE] = "image",       [SPVGEN_ARGUMENT_SAMPLER] = "sampler",
    };

    buffer_put(json, ",\"arguments\":[");
    for (size_t i = 0; i < kernel->argument_count; i++) {
        begin_object(json);
        put_string(json, "name", kernel->arguments[i]->name);
        put_string(json, "kind", kinds[kernel->arguments[i]->kind]);
        put_number(json, "size", kernel->arguments[i]->size_bytes);
        buffer_put(json, "}");
    }
    buffer_put(json, "]");
}

static void put_kernel(struct buffer *json, const spvgen_kernel *kernel)
{
    const struct kernel_facts facts = facts_of(kernel);

    begin_object(json);
    put_string(json, "name", kernel->name);
    put_string(json, "assembly", kernel->assembly);
    put_arguments(json, kernel);
    buffer_put(json, ",\"facts\":{");
    for (size_t i = 0; i < COUNT_OF(facts.items); i++)
        put_number(json, facts.items[i].name, facts.items[i].value);
    buffer_put(json, "},\"slm\":[");
    for (size_t i = 0; i < kernel->slm_variable_count; i++) {
        const spvgen_slm_variable *variable = kernel->slm_variables[i];

        begin_object(json);
        put_string(json, "name", variable->name ? variable->name : "(unnamed)");
        put_number(json, "offset", variable->offset_bytes);
        put_number(json, "size", variable->size_bytes);
        buffer_put(json, "}");
    }
    buffer_put(json, "],\"pressure\":[");
    for (size_t i = 0; i < kernel->pressure_count; i++)
        buffer_format(json, "%s%u", i > 0 ? "," : "", kernel->pressure[i]);
    buffer_put(json, "]}");
}

static void put_dumps(struct buffer *json, const spvgen_result *result)
{
    const spvgen_dump *dump, *previous = NULL;

    buffer_put(json, ",\"dumps\":[");
    for (size_t i = 0; (dump = spvgen_result_dump(result, i)); i++, previous = dump) {
        begin_object(json);
        put_string(json, "pass", dump->pass);
        put_string(json, "kernel", dump->kernel);
        if (!previous || !is_same(previous->text, dump->text))
            put_string(json, "text", dump->text);
        buffer_put(json, "}");
    }
    buffer_put(json, "]");
}

static void put_warnings(struct buffer *json, const spvgen_result *result)
{
    const spvgen_diagnostic *warning;

    buffer_put(json, ",\"warnings\":[");
    for (size_t i = 0; (warning = spvgen_result_diagnostic(result, i)); i++) {
        begin_object(json);
        put_string(json, "kernel", warning->kernel);
        put_string(json, "text", warning->message);
        buffer_put(json, "}");
    }
    buffer_put(json, "]");
}

/* The module chooses the names, so only what looks like source code goes into the page. */
static void put_source(struct buffer *json, const char *path)
{
    static const char *const suffixes[] = {".cl",  ".clcpp", ".c", ".cc",  ".cpp", ".cxx", ".cu",
                                           ".cuh", ".hip",   ".h", ".hpp", ".inc", ".jl"};
    bool is_source = false;
    struct file file;

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        is_source |= ends_with(path, suffixes[i]);
    if (!is_source || !is_regular_file(path) || !try_read_file(path, &file))
        return;
    begin_object(json);
    put_string(json, "name", path);
    put_key(json, "text");
    put_text(json, file.bytes, file.size_bytes);
    buffer_put(json, "}");
    close_file(&file);
}

/* The listing names its sources in lines of "// FILE:LINE". */
static void put_sources(struct buffer *json, const char *assembly)
{
    struct buffer lines = {0}, seen = {0}, entry = {0};

    buffer_put(json, ",\"sources\":[");
    buffer_put(&lines, assembly);
    for (char *cursor = lines.bytes, *line; (line = next_part(&cursor, '\n'));) {
        char *colon = starts_with(line, "// ") ? strrchr(line, ':') : NULL;

        if (!colon)
            continue;
        *colon = '\0';
        entry.length = 0;
        buffer_format(&entry, "\n%s\n", line);
        if (!strstr(buffer_string(&seen), entry.bytes)) {
            buffer_put(&seen, entry.bytes);
            put_source(json, line + strlen("// "));
        }
    }
    buffer_put(json, "]");
    buffer_free(&lines);
    buffer_free(&seen);
    buffer_free(&entry);
}

static void put_page(struct buffer *page, const char *module, const char *device,
                     const spvgen_result *result)
{
    const spvgen_kernel *kernel;

    buffer_format(page, "%s<style>\n%s</style>\n", report_html, report_css);
    buffer_put(page, "<script type=\"application/json\" id=\"data\">{");
    put_string(page, "module", module);
    put_string(page, "device", device);
    put_warnings(page, result);
    put_sources(page, spvgen_result_assembly(result));
    put_dumps(page, result);
    buffer_put(page, ",\"kernels\":[");
    for (size_t i = 0; (kernel = spvgen_result_kernel(result, i)); i++)
        put_kernel(page, kernel);
    buffer_format(page, "]}</script>\n<script>\n%s</script>\n</html>\n", report_js);
}

enum verdict write_report(const char *path, const struct inputs *inputs, spvgen_request request)
{
    struct buffer page = {0};
    spvgen_result *result;
    enum verdict verdict;

    request.modules = inputs->modules;
    request.module_count = inputs->count;
    request.internal_options = "-gline-tables-only";
    request.wanted = SPVGEN_WANT_ASSEMBLY | SPVGEN_WANT_PRESSURE;
    request.dump_after = "all";
    const spvgen_status status = spvgen_compile(&request, &result);
    if (status == SPVGEN_OK) {
        put_page(&page, base_name(inputs->paths[0]), request.device, result);
        verdict = write_file(path, page.bytes, page.length);
    } else {
        verdict = complain(BUILD_FAILED, "cannot make the report: %s", spvgen_status_name(status));
    }
    spvgen_result_free(result);
    buffer_free(&page);
    return verdict;
}
