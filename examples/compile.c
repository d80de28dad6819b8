/* Embeds the library: compiles a module, and prints the facts of its kernels. */
#include <spvgen.h>

#include "read_file.h"

static bool write_binary(const spvgen_result *result, const char *path)
{
    size_t size_bytes;
    const void *binary = spvgen_result_binary(result, &size_bytes);
    FILE *file = fopen(path, "wb");
    const bool is_written = file && fwrite(binary, 1, size_bytes, file) == size_bytes;

    if (file && fclose(file) == 0 && is_written)
        return true;
    perror(path);
    return false;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: compile IN.spv DEVICE OUT.bin\n");
        return EXIT_FAILURE;
    }
    spvgen_module module = {.name = argv[1]};
    unsigned char *bytes = read_file(argv[1], &module.size_bytes);
    module.bytes = bytes;

    spvgen_request request = SPVGEN_REQUEST_INIT;
    request.modules = &module;
    request.module_count = 1;
    request.device = argv[2];

    spvgen_result *result;
    const spvgen_status status = spvgen_compile(&request, &result);
    free(bytes);
    fputs(spvgen_result_log(result), stderr);

    const spvgen_kernel *kernel;
    for (size_t i = 0; (kernel = spvgen_result_kernel(result, i)); i++)
        printf("%s: SIMD%u, %u instructions, %u registers\n", kernel->name, kernel->simd_width,
               kernel->instruction_count, kernel->registers_used);

    const bool is_done = status == SPVGEN_OK && write_binary(result, argv[3]);
    spvgen_result_free(result);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
