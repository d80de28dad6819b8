#define _POSIX_C_SOURCE 200809L
#include "cli/source/source.h"

#include <string.h>

#include "cli/exchange/process.h"

#define PROGRAM "spvgen-front-end"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static enum verdict write_text(FILE *request, const struct source *source)
{
    const char *text = source->file->size_bytes > 0 ? source->file->bytes : "";
    size_t length = source->file->size_bytes;
    struct buffer name = {0};

    while (length > 0 && text[length - 1] == '\0') /* callers of libocloc count it in */
        length--;
    if (memchr(text, '\0', length))
        return complain(BUILD_FAILED, "%s is not UTF-8 text", source->path);
    const size_t mark = strlen(BYTE_ORDER_MARK);
    const size_t start = length >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;

    /* The front ends get the name between quotes. */
    buffer_put(&name, is_same(source->path, "-") ? "<stdin>" : source->path);
    for (char *at = name.bytes; (at = strpbrk(at, "\"\\\n\r"));)
        *at = '_';
    write_record(request, RECORD_SOURCE, name.bytes, text + start, length - start);
    buffer_free(&name);
    return DONE;
}

static void write_settings(FILE *request, const struct source *source)
{
    struct buffer internal_options = {0};
    struct record header;

    describe_language(source->has, source->options, &internal_options);
    buffer_put_word(&internal_options, source->internal_options);
    write_record(request, RECORD_OPTIONS, "", source->options, strlen(source->options));
    write_record(request, RECORD_INTERNAL_OPTIONS, "", internal_options.bytes,
                 internal_options.length);
    buffer_free(&internal_options);
    for (size_t offset = 0;
         source->headers && next_record(source->headers, RECORD_HEADER, &offset, &header);)
        write_record(request, RECORD_HEADER, header.name, header.bytes, header.size_bytes);
}

static enum verdict ask_front_end(struct exchange *exchange, const struct source *source,
                                  struct file *module)
{
    /* In a build folder, and installed. */
    static const char *const places[] = {"runtime/" PROGRAM, "../lib/spvgen/" PROGRAM, NULL};
    struct record output;

    write_settings(exchange->request, source);
    const bool is_answered = exchange_run(exchange, "/proc/self/exe", places, PROGRAM);
    const bool is_done = is_answered && exchange->status == DONE &&
                         find_record(&exchange->reply, RECORD_OUTPUT, &output);

    if (exchange->log.size_bytes > 0 && !(is_done && source->is_quiet)) {
        clear_progress();
        fwrite(exchange->log.bytes, exchange->log.size_bytes, 1, stderr);
    }
    if (!is_answered)
        return complain(BUILD_FAILED, "cannot translate %s: %s", source->path, exchange->failure);
    if (!is_done)
        return exchange->status == BAD_USAGE ? BAD_USAGE : BUILD_FAILED;
    *module = copy_as_file(output.bytes, output.size_bytes);
    return DONE;
}

enum verdict translate_source(const struct source *source, struct file *module)
{
    struct exchange exchange;
    enum verdict verdict = exchange_open(&exchange)
                               ? write_text(exchange.request, source)
                               : complain(BUILD_FAILED, "%s", exchange.failure);

    *module = (struct file){0};
    if (verdict == DONE)
        verdict = ask_front_end(&exchange, source, module);
    exchange_close(&exchange);
    return verdict;
}
