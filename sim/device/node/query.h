/* What the node says about the GPU. Each function returns 0 or an errno value. */
#ifndef DEVICE_NODE_QUERY_H
#define DEVICE_NODE_QUERY_H

#include <libdrm/i915_drm.h>
#include <stdint.h>

/* The kernel's interface passes pointers as 64-bit integers. */
static inline void *user_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

int query_version(struct drm_version *version);
int query_parameter(const struct drm_i915_getparam *parameter);
int query_context_parameter(struct drm_i915_gem_context_param *parameter);
int query_items(const struct drm_i915_query *query);

#endif
