/* ocloc's commands ids and query, by which build systems ask what the compiler can do. */
#include <stdio.h>

#include "cli/files.h"
#include "cli/ocloc/device_list.h"
#include "cli/ocloc/ocloc.h"
#include "cli/tables.h"

/* What the compiler implements; the driver adds the extensions of the API. */
#define COMMON_EXTENSIONS                                                                     \
    "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 cl_khr_global_int32_base_atomics " \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                   \
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "                          \
    "cl_khr_int64_extended_atomics cl_khr_subgroups cl_khr_subgroup_extended_types "          \
    "cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot "                                \
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle "                         \
    "cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce "                      \
    "cl_khr_integer_dot_product cl_khr_spirv_no_integer_wrap_decoration "                     \
    "cl_khr_spirv_linkonce_odr cl_khr_expect_assume cl_ext_float_atomics cl_intel_subgroups " \
    "cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long "               \
    "cl_intel_spirv_subgroups cl_intel_required_subgroup_size "

enum verdict ocloc_print_ids(char **words)
{
    struct device_list list;

    if (!words[0] || words[1])
        return complain(BAD_USAGE, "ids takes one device name");
    if (parse_device_list(words[0], &list) != DONE)
        return BAD_USAGE;
    puts("Matched ids:");
    for (size_t i = 0; i < list.count; i++)
        puts(ip_version_text(list.items[i].device.named_ip_version).text);
    return DONE;
}

static void describe_devices(struct buffer *yaml)
{
    spvgen_device device;

    buffer_put(yaml, "ocloc:\n  device_ip_versions:\n");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++)
        buffer_format(yaml, "    - 0x%x\n", device.ip_version);
    buffer_put(yaml, "  acronym:\n");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++) {
        struct buffer names = {0};

        buffer_format(&names, "%s%s%s", device.name, *device.aliases ? " " : "", device.aliases);
        for (char *cursor = names.bytes, *name; (name = next_part(&cursor, ' '));)
            buffer_format(yaml, "    %s: 0x%x\n", name, device.ip_version);
        buffer_free(&names);
    }
}

static bool answer_query(const char *key, const struct device_list *list, struct buffer *answer)
{
    bool all_have_images = true;

    for (size_t i = 0; i < list->count; i++)
        all_have_images &= list->items[i].device.has_images;
    if (is_same(key, "OCL_DRIVER_VERSION"))
        buffer_put(answer, spvgen_version());
    else if (is_same(key, "IGC_REVISION") || is_same(key, "NEO_REVISION"))
        buffer_put(answer, spvgen_build_id());
    else if (is_same(key, "CL_DEVICE_PROFILE"))
        buffer_put(answer, "FULL_PROFILE");
    else if (is_same(key, "CL_DEVICE_EXTENSIONS"))
        buffer_format(answer, COMMON_EXTENSIONS "%s",
                      all_have_images ? "cl_khr_3d_image_writes " : "");
    else if (is_same(key, "SUPPORTED_DEVICES"))
        describe_devices(answer);
    return answer->length > 0;
}

enum verdict ocloc_query(char **words)
{
    const char *key = NULL, *devices = "*";
    struct device_list list;
    struct buffer answer = {0};

    for (; *words; words++) {
        if (is_same(*words, "-device") && words[1])
            devices = *++words;
        else if (!key && **words != '-')
            key = *words;
        else if (!is_same(*words, "-merge") && !is_same(*words, "-concat"))
            return complain(BAD_USAGE, "query does not take %s", *words);
    }
    if (parse_device_list(devices, &list) != DONE)
        return BAD_USAGE;
    if (!key || !answer_query(key, &list, &answer))
        return complain(BAD_USAGE, "query takes OCL_DRIVER_VERSION, IGC_REVISION, NEO_REVISION, "
                                   "CL_DEVICE_PROFILE, CL_DEVICE_EXTENSIONS or SUPPORTED_DEVICES");
    const bool is_yaml = is_same(key, "SUPPORTED_DEVICES");
    if (!is_yaml)
        puts(answer.bytes);
    const enum verdict verdict = write_file(is_yaml ? "ocloc_supported_devices_concat.yaml" : key,
                                            answer.bytes, answer.length);
    buffer_free(&answer);
    return verdict;
}
