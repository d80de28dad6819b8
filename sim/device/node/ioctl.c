/* The i915 requests that Intel's compute drivers need. Any other is refused, as an older kernel
 * would refuse it. */
#include "sim/device/node/memory.h"
#include "sim/device/node/node.h"
#include "sim/device/node/query.h"
#include "sim/device/node/queue.h"

#include <errno.h>
#include <stdlib.h>

#define I915(name) (DRM_COMMAND_BASE + DRM_I915_##name)

enum { PAGE_BYTES = 4096 };

/* The plain and the extended request start alike. */
static int create_object(struct drm_i915_gem_create *create)
{
    create->size = (create->size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    create->handle = object_create(create->size);
    return create->handle != 0 ? 0 : ENOMEM;
}

static int wrap_user_memory(struct drm_i915_gem_userptr *wrap)
{
    wrap->handle = object_wrap(user_pointer(wrap->user_ptr), wrap->user_size);
    return 0;
}

static int close_object(const struct drm_gem_close *close)
{
    if (object_find(close->handle) == NULL)
        return EINVAL;
    object_close(close->handle);
    return 0;
}

static int find_file_offset(struct drm_i915_gem_mmap_offset *map)
{
    const struct object *object = object_find(map->handle);

    if (object == NULL || object->file_offset == 0)
        return ENOENT;
    map->offset = object->file_offset;
    return 0;
}

static int submit_batch(const struct drm_i915_gem_execbuffer2 *submission)
{
    const struct drm_i915_gem_exec_object2 *entries = user_pointer(submission->buffers_ptr);
    size_t count = submission->buffer_count;

    if (count == 0)
        return EINVAL;
    struct binding *bindings = node_allocate(count, sizeof *bindings);

    for (size_t i = 0; i < count; i++) {
        bindings[i].address = entries[i].offset & ADDRESS_MASK;
        bindings[i].object = object_find(entries[i].handle);
        if (bindings[i].object == NULL) {
            free(bindings);
            return ENOENT;
        }
    }
    uint64_t start = bindings[count - 1].address + submission->batch_start_offset;

    queue_submit((uint32_t)i915_execbuffer2_get_context_id(*submission),
                 space_create(bindings, count), start);
    return 0;
}

static int wait_for_object(const struct drm_i915_gem_wait *wait)
{
    return queue_wait(wait->bo_handle, wait->timeout_ns) ? 0 : ETIME;
}

static int create_address_space(struct drm_i915_gem_vm_control *control)
{
    static uint32_t last_id;

    control->vm_id = ++last_id;
    return 0;
}

int node_ioctl(unsigned long request, void *argument)
{
    switch (_IOC_NR(request)) {
    case _IOC_NR(DRM_IOCTL_VERSION): return query_version(argument);
    case I915(GETPARAM): return query_parameter(argument);
    case I915(QUERY): return query_items(argument);
    case I915(GEM_CONTEXT_GETPARAM): return query_context_parameter(argument);
    case I915(GEM_CREATE):
    case I915(GEM_CREATE_EXT): return create_object(argument);
    case I915(GEM_USERPTR): return wrap_user_memory(argument);
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE): return close_object(argument);
    case I915(GEM_MMAP_GTT): return find_file_offset(argument);
    case I915(GEM_EXECBUFFER2): return submit_batch(argument);
    case I915(GEM_WAIT): return wait_for_object(argument);
    case I915(GEM_VM_CREATE): return create_address_space(argument);
    case I915(GEM_CONTEXT_CREATE):
        ((struct drm_i915_gem_context_create *)argument)->ctx_id = queue_create();
        return 0;
    case I915(GEM_CONTEXT_DESTROY):
        queue_destroy(((struct drm_i915_gem_context_destroy *)argument)->ctx_id);
        return 0;
    case I915(REG_READ): ((struct drm_i915_reg_read *)argument)->val = node_timestamp(); return 0;
    case I915(GEM_CONTEXT_SETPARAM):
    case I915(GEM_VM_DESTROY):
    case I915(GEM_SET_DOMAIN):
    case I915(GEM_SET_TILING):
    case I915(GET_RESET_STATS): return 0;
    default: return EINVAL;
    }
}
