#include "cli/tables.h"

#include <inttypes.h>

struct version_text ip_version_text(uint32_t ip_version)
{
    struct version_text version;

    snprintf(version.text, sizeof version.text, "%u.%u.%u", ip_version >> 22,
             ip_version >> 14 & 0xff, ip_version & 0x3f);
    return version;
}

void print_devices(void)
{
    static const char row[] = "%-8s %-11s %-8s %-6s %-9s %-34s %s\n";
    spvgen_device device;

    printf(row, "name", "IP version", "family", "iga64", "doubles", "product", "other names");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++)
        printf(row, device.name, ip_version_text(device.ip_version).text, device.family,
               device.iga_platform, device.has_native_fp64 ? "native" : "emulated", device.product,
               device.aliases);
}

void print_passes(void)
{
    const char *name;
    bool is_required;

    for (size_t i = 0; (name = spvgen_pass_at(i, &is_required)); i++)
        printf("%-20s %s\n", name, is_required ? "required" : "optional");
}

void print_constants(const spvgen_result *result)
{
    const spvgen_constant_info *constant;

    for (size_t i = 0; (constant = spvgen_result_constant(result, i)); i++)
        printf("constant %u: %u bytes\n", constant->id, constant->size_bytes);
}

/* A name from the module must not start a line of its own or steer the terminal. */
static void print_name(FILE *out, const char *name)
{
    for (; *name; name++) {
        if ((unsigned char)*name < ' ' || *name == '\x7f')
            fprintf(out, "\\x%02x", (unsigned)*name);
        else
            fputc(*name, out);
    }
}

void print_dumps(FILE *out, const spvgen_result *result)
{
    const spvgen_dump *dump;

    for (size_t i = 0; (dump = spvgen_result_dump(result, i)); i++) {
        fprintf(out, "// after %s%s", dump->pass, dump->kernel ? ", kernel " : "");
        print_name(out, dump->kernel ? dump->kernel : "");
        fprintf(out, "\n%s\n", dump->text);
    }
}

static void print_figure(FILE *out, const char *name, uint64_t value)
{
    fputs("  ", out);
    print_name(out, name);
    fprintf(out, ": %" PRIu64 "\n", value);
}

/* A null kernel selects the module's counters. */
static void print_counters(FILE *out, const spvgen_result *result, const char *kernel)
{
    const spvgen_statistic *counter;

    for (size_t i = 0; (counter = spvgen_result_statistic(result, i)); i++) {
        if (counter->kernel && kernel ? is_same(counter->kernel, kernel)
                                      : counter->kernel == kernel)
            print_figure(out, counter->name, counter->value);
    }
}

struct kernel_facts facts_of(const spvgen_kernel *kernel)
{
    return (struct kernel_facts){{
        {"SIMD width", kernel->simd_width},
        {"registers used", kernel->registers_used},
        {"registers available", kernel->registers_available},
        {"instructions", kernel->instruction_count},
        {"code bytes", kernel->code_bytes},
        {"spill bytes per thread", kernel->spill_bytes},
        {"private bytes per work-item", kernel->private_bytes},
        {"SLM bytes", kernel->slm_bytes},
    }};
}

static void print_kernel(FILE *out, const spvgen_kernel *kernel)
{
    const struct kernel_facts facts = facts_of(kernel);

    fputs("kernel ", out);
    print_name(out, kernel->name);
    fputc('\n', out);
    for (size_t i = 0; i < COUNT_OF(facts.items); i++)
        print_figure(out, facts.items[i].name, facts.items[i].value);
    for (size_t i = 0; i < kernel->slm_variable_count; i++) {
        const spvgen_slm_variable *variable = kernel->slm_variables[i];

        fputs("    ", out);
        print_name(out, variable->name ? variable->name : "(unnamed)");
        fprintf(out, ": offset %u, %u bytes\n", variable->offset_bytes, variable->size_bytes);
    }
}

void print_statistics(FILE *out, const spvgen_result *result)
{
    const spvgen_kernel *kernel;

    fputs("module\n", out);
    print_figure(out, "compiler memory bytes", spvgen_result_peak_memory_bytes(result));
    print_counters(out, result, NULL);
    for (size_t i = 0; (kernel = spvgen_result_kernel(result, i)); i++) {
        print_kernel(out, kernel);
        print_counters(out, result, kernel->name);
    }
}

void print_pass_times(FILE *out, const spvgen_result *result)
{
    static const char row[] = "%-20s %10.3f ms %5.1f%%\n";
    const spvgen_pass_time *time;
    double total_ms = 0;

    for (size_t i = 0; (time = spvgen_result_pass_time(result, i)); i++)
        total_ms += (double)time->nanoseconds / 1e6;
    for (size_t i = 0; (time = spvgen_result_pass_time(result, i)); i++) {
        const double ms = (double)time->nanoseconds / 1e6;

        fprintf(out, row, time->pass, ms, total_ms > 0 ? 100 * ms / total_ms : 0);
    }
    fprintf(out, row, "total", total_ms, 100.0);
}
