/* Stands in front of the C library, so that the process finds one render node, ours, whatever GPUs
 * the host has. These functions are entered without the lock. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include "sim/device/node/memory.h"
#include "sim/device/node/node.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libdrm/drm.h>
#include <stdarg.h>
#include <string.h>

#define NODE_PATH "/dev/dri/renderD128"

/* Defined under names of our own, because the C library's headers redirect some of these. */
NODE_EXPORT int hook_open(const char *path, int flags, ...) __asm__("open");
NODE_EXPORT int hook_open64(const char *path, int flags, ...) __asm__("open64")
    __attribute__((alias("open")));
NODE_EXPORT int hook_checked_open(const char *path, int flags) __asm__("__open_2");
NODE_EXPORT int hook_checked_open64(const char *path, int flags) __asm__("__open64_2")
    __attribute__((alias("__open_2")));
NODE_EXPORT DIR *hook_opendir(const char *path) __asm__("opendir");
NODE_EXPORT int hook_ioctl(int fd, unsigned long request, ...) __asm__("ioctl");

static bool is_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

static bool is_hidden(const char *path)
{
    return path != NULL &&
           (is_under(path, "/dev/dri") || is_under(path, "/sys/bus/pci/devices/0000:00:02.0/drm"));
}

static int open_hidden(const char *path)
{
    if (strcmp(path, NODE_PATH) != 0) {
        errno = ENOENT;
        return -1;
    }
    node_lock();
    int fd = memory_open();
    node_unlock();
    return fd;
}

int hook_open(const char *path, int flags, ...)
{
    mode_t mode = 0;

    if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list arguments;

        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        va_end(arguments);
    }
    return is_hidden(path) ? open_hidden(path) : openat(AT_FDCWD, path, flags, mode);
}

int hook_checked_open(const char *path, int flags)
{
    return hook_open(path, flags, 0);
}

DIR *hook_opendir(const char *path)
{
    if (is_hidden(path)) {
        errno = ENOENT;
        return NULL;
    }
    return ((DIR * (*)(const char *)) dlsym(RTLD_NEXT, "opendir"))(path);
}

int hook_ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !memory_is_node(fd))
        return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(fd, request, argument);

    node_lock();
    int error = node_ioctl(request, argument);
    node_unlock();
    if (error != 0)
        errno = error;
    return error != 0 ? -1 : 0;
}
