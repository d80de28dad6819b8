/* Answers one request from cli/source/source.c. */
#include <stdlib.h>

#include "cli/exchange/process.h"
#include "cli/front_end/front_end.h"

#define CHOICE "SPVGEN_OPENCL_C"

static enum verdict translate(const struct translation *translation, struct buffer *module)
{
    const char *choice = getenv(CHOICE);
    const bool is_free = !choice || *choice == '\0';
    const bool may_use_intel = is_free || is_same(choice, "intel");
    const bool may_use_clang = is_free || is_same(choice, "clang");
    enum outcome outcome = NOT_INSTALLED;

    if (!may_use_intel && !may_use_clang)
        return complain(BAD_USAGE, CHOICE " must be intel or clang, not '%s'", choice);
    if (may_use_intel)
        outcome = translate_with_intel(translation, module);
    if (may_use_clang && outcome == NOT_INSTALLED)
        outcome = translate_with_clang(translation, module);
    if (outcome == NOT_INSTALLED)
        return complain(BUILD_FAILED, "%s is OpenCL C, which needs a front end: install %s%s%s",
                        translation->name, may_use_intel ? "Intel's (libigdfcl)" : "",
                        is_free ? ", or " : "",
                        may_use_clang ? "clang and llvm-spirv of the same release" : "");
    return outcome == TRANSLATED ? DONE : BUILD_FAILED;
}

int main(void)
{
    struct mapping request;
    struct record source, options, internal_options;
    struct buffer kept = {0}, module = {0};
    FILE *reply = receive_request(&request);

    if (!reply || !find_record(&request, RECORD_SOURCE, &source) ||
        !find_record(&request, RECORD_OPTIONS, &options) ||
        !find_record(&request, RECORD_INTERNAL_OPTIONS, &internal_options))
        return (int)complain(BAD_USAGE, "only spvgen runs this program");
    keep_front_end_options(options.bytes, &kept);

    const struct translation translation = {source.name, source.bytes, &request,
                                            buffer_string(&kept), internal_options.bytes};
    const enum verdict verdict = translate(&translation, &module);

    write_record(reply, RECORD_OUTPUT, "", module.bytes, module.length);
    fflush(stdout);
    /* Taking LLVM down would only cost time. */
    _Exit(finish_reply(reply, (int)verdict) ? EXIT_SUCCESS : EXIT_FAILURE);
}
