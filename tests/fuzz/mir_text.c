/* Takes MIR text through the allocator and its checker, in a shrunken register file, and through
 * the passes after it. What they leave must parse and pass the checker again. */
#include <string.h>

#include "spvgen.h"
#include "tests/fuzz/fuzz.h"

static spvgen_status run(const void *text, size_t size, const char *passes, spvgen_result **result)
{
    const spvgen_module module = {text, size, NULL};
    spvgen_request request = SPVGEN_REQUEST_INIT;

    request.device = "mtl";
    request.options = size % 2 ? "-spvgen-registers=32" : "";
    request.memory_limit_bytes = 256 << 20;
    request.modules = &module;
    request.module_count = 1;
    return spvgen_run_pass(&request, passes, result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    spvgen_result *result = NULL, *again = NULL;
    const spvgen_status status = run(data, size, "edge-copies,empty-blocks", &result);

    if (status == SPVGEN_INTERNAL_ERROR)
        FINDING("%s", spvgen_result_log(result));
    if (status == SPVGEN_OK) {
        const char *text = spvgen_result_dump(result, 0)->text;

        if (strncmp(text, "mir", 3) == 0 && run(text, strlen(text), "staging", &again) != SPVGEN_OK)
            FINDING("printed text is refused: %s\n%s", spvgen_result_log(again), text);
    }
    spvgen_result_free(again);
    spvgen_result_free(result);
    return 0;
}
