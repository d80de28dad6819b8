/* One line of ocloc's compile command. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/constants.h"
#include "cli/inputs.h"
#include "cli/ocloc/device_list.h"

/* Strings are null if not given. */
struct job {
    const char *input, *devices, *exact_output, *output_base, *folder, *cache_folder;
    const char *constants_file, *address_mode, *heapless_mode, *format, *unused;
    bool has_no_suffix, names_options, excludes_ir, allows_caching, is_quiet, wants_help, ignored;
    bool takes_module, wants_only_module, wants_gen_file, wants_cpp_file, has_large_buffers;
    bool has_options, has_internal_options;
    struct buffer options, internal_options;
    char ***device_options; /* each points at the two values of a -device_options */
    size_t device_option_count;
    struct constants constants;
};

/* The defaults are those of ocloc_compile. Release the job even after a failure. */
enum verdict parse_job(char **words, const char *default_folder, const char *default_base,
                       struct job *job);
void release_job(struct job *job);

/* Appends the job's options, and those that it has for the device. */
void add_options_for(const struct job *job, const spvgen_device *device, struct buffer *options);

/* Writes the job's files under ocloc's names. `module` is empty unless it was made from source,
 * and `binary` under -spv_only. */
enum verdict write_outputs(const struct job *job, const struct inputs *inputs,
                           const struct device_list *list, const struct file *module,
                           const struct buffer *binary);

#endif
