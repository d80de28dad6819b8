#include "cli/ocloc/invocation.h"

#include <stdlib.h>

#include "cli/exchange/process.h"
#include "cli/support/files.h"

static struct mapping request;
static FILE *reply;
static char **words;

static const char *find_source(const char *path, size_t *size_bytes)
{
    struct record source;

    for (size_t offset = 0; next_record(&request, RECORD_SOURCE, &offset, &source);) {
        if (is_same(source.name, path)) {
            *size_bytes = source.size_bytes;
            return source.bytes;
        }
    }
    return NULL;
}

static void keep_output(const char *path, const void *bytes, size_t size_bytes)
{
    write_record(reply, RECORD_OUTPUT, path, bytes, size_bytes);
}

char **start_invocation(void)
{
    struct record record;
    size_t count = 0;

    if (!(reply = receive_request(&request)))
        return NULL;
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ); /* it shares one log with stderr */
    use_memory_files(find_source,
                     find_record(&request, RECORD_WANTS_OUTPUTS, &record) ? keep_output : NULL);
    for (size_t offset = 0; next_record(&request, RECORD_WORD, &offset, &record);)
        count++;
    words = resize(NULL, (count + 1) * sizeof *words);
    count = 0;
    for (size_t offset = 0; next_record(&request, RECORD_WORD, &offset, &record);)
        words[count++] = (char *)record.name;
    words[count] = NULL;
    return words;
}

bool finish_invocation(int status)
{
    free(words);
    return finish_reply(reply, status);
}

const struct mapping *invocation_headers(void)
{
    return &request;
}
