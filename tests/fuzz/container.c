/* Unpacks the container in which the driver sends modules to link. */
#include "adapter/adapter.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct inputs inputs = {0};

    inputs_add(&inputs, (struct bytes){data, size}, (struct packed_constants){0});
    for (size_t i = 0; i < inputs.module_count; i++) {
        const size_t offset = (uintptr_t)inputs.modules[i].bytes - (uintptr_t)data;

        if (offset > size || inputs.modules[i].size_bytes > size - offset)
            FINDING("module %zu lies outside the container", i);
    }
    inputs_free(&inputs);
    return 0;
}
