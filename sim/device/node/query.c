/* Describes the model as the i915 kernel driver would. It lists no copy engine, so the driver sends
 * no blitter commands. It reports preemption, which makes the driver load a system routine. */
#include "sim/device/node/query.h"

#include "sim/device/node/node.h"

#include <errno.h>
#include <string.h>

#define MEMORY_BYTES (UINT64_C(16) << 30)
enum { MAX_ANSWER_BYTES = 1024, ENGINE_CLASS_COMPUTE = 4 };

union answer {
    struct drm_i915_query_topology_info topology;
    struct drm_i915_query_engine_info engines;
    struct drm_i915_query_memory_regions memory;
    uint8_t bytes[MAX_ANSWER_BYTES];
};

int query_version(struct drm_version *version)
{
    static const char name[] = "i915";

    if (version->name != NULL && version->name_len >= strlen(name))
        memcpy(version->name, name, strlen(name));
    version->name_len = strlen(name);
    version->version_major = 1;
    version->date_len = version->desc_len = 0;
    return 0;
}

int query_parameter(const struct drm_i915_getparam *parameter)
{
    const struct model *model = node_settings()->model;
    int *value = parameter->value;

    switch (parameter->param) {
    case I915_PARAM_CHIPSET_ID: *value = model->pci_id; return 0;
    case I915_PARAM_REVISION: *value = model->revision; return 0;
    case I915_PARAM_HAS_EXEC_SOFTPIN: *value = 1; return 0;
    case I915_PARAM_HAS_SCHEDULER:
        *value = I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY |
                 I915_SCHEDULER_CAP_PREEMPTION;
        return 0;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: *value = TIMESTAMP_HZ; return 0;
    case I915_PARAM_SUBSLICE_TOTAL: *value = model->subslices; return 0;
    case I915_PARAM_EU_TOTAL: *value = model->subslices * model->eus_per_subslice; return 0;
    default: return EINVAL;
    }
}

int query_context_parameter(struct drm_i915_gem_context_param *parameter)
{
    if (parameter->param != I915_CONTEXT_PARAM_GTT_SIZE)
        return EINVAL;
    parameter->value = UINT64_C(1)
                       << (node_settings()->model->flags & MODEL_36_BIT_ADDRESSES ? 36 : 48);
    return 0;
}

static uint16_t mask_bytes(unsigned bit_count)
{
    return (uint16_t)((bit_count + CHAR_BIT - 1) / CHAR_BIT);
}

static void set_bits(uint8_t *mask, unsigned count)
{
    for (unsigned bit = 0; bit < count; bit++)
        mask[bit / CHAR_BIT] |= (uint8_t)(1U << bit % CHAR_BIT);
}

/* One slice, fully enabled. */
static size_t describe_topology(const struct model *model,
                                struct drm_i915_query_topology_info *info)
{
    info->max_slices = 1;
    info->max_subslices = model->subslices;
    info->max_eus_per_subslice = model->eus_per_subslice;
    info->subslice_offset = 1;
    info->subslice_stride = mask_bytes(model->subslices);
    info->eu_offset = (uint16_t)(info->subslice_offset + info->subslice_stride);
    info->eu_stride = mask_bytes(model->eus_per_subslice);

    set_bits(info->data, 1);
    set_bits(info->data + info->subslice_offset, model->subslices);
    for (size_t i = 0; i < model->subslices; i++)
        set_bits(info->data + info->eu_offset + i * info->eu_stride, model->eus_per_subslice);
    return sizeof *info + info->eu_offset + (size_t)model->subslices * info->eu_stride;
}

static size_t describe_engines(const struct model *model, struct drm_i915_query_engine_info *info)
{
    if ((model->flags & MODEL_NO_RENDER_ENGINE) == 0)
        info->engines[info->num_engines++].engine.engine_class = I915_ENGINE_CLASS_RENDER;
    if (model->walker != WALKER_GPGPU)
        info->engines[info->num_engines++].engine.engine_class = ENGINE_CLASS_COMPUTE;
    return sizeof *info + info->num_engines * sizeof *info->engines;
}

static size_t describe_memory(const struct model *model, struct drm_i915_query_memory_regions *info)
{
    info->num_regions = (model->flags & MODEL_LOCAL_MEMORY) != 0 ? 2 : 1;
    for (uint32_t i = 0; i < info->num_regions; i++) {
        struct drm_i915_memory_region_info *region = &info->regions[i];

        region->region.memory_class = i == 0 ? I915_MEMORY_CLASS_SYSTEM : I915_MEMORY_CLASS_DEVICE;
        region->probed_size = region->unallocated_size = MEMORY_BYTES;
    }
    return sizeof *info + info->num_regions * sizeof *info->regions;
}

/* Returns the answer's size, or 0 if there is none. */
static size_t describe(uint64_t query_id, union answer *answer)
{
    const struct model *model = node_settings()->model;

    switch (query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO: return describe_topology(model, &answer->topology);
    case DRM_I915_QUERY_ENGINE_INFO: return describe_engines(model, &answer->engines);
    case DRM_I915_QUERY_MEMORY_REGIONS: return describe_memory(model, &answer->memory);
    default: return 0;
    }
}

int query_items(const struct drm_i915_query *query)
{
    struct drm_i915_query_item *items = user_pointer(query->items_ptr);

    for (struct drm_i915_query_item *item = items; item < items + query->num_items; item++) {
        union answer answer = {.bytes = {0}};
        int32_t size = (int32_t)describe(item->query_id, &answer);

        if (size == 0 || (item->length != 0 && item->length < size)) {
            item->length = -EINVAL;
            continue;
        }
        if (item->length != 0)
            memcpy(user_pointer(item->data_ptr), answer.bytes, (size_t)size);
        item->length = size;
    }
    return 0;
}
