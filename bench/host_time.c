/* Preloaded before the virtual GPU, this appends to $HOST_TIME_FILE the CPU seconds of a process,
 * less those of its ioctls, in which the simulator runs. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

static _Atomic int64_t device_nanoseconds;

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

__attribute__((visibility("default"))) int timed_ioctl(int file, unsigned long request,
                                                       void *argument) __asm__("ioctl");
int timed_ioctl(int file, unsigned long request, void *argument)
{
    const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
    const int result = next(file, request, argument);

    device_nanoseconds += read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    return result;
}

__attribute__((destructor)) static void write_time(void)
{
    const char *path = getenv("HOST_TIME_FILE");
    FILE *file = path != NULL ? fopen(path, "a") : NULL;

    if (file == NULL)
        return;
    fprintf(file, "%f\n",
            (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - device_nanoseconds) /
                NANOSECONDS_PER_SECOND);
    fclose(file);
}
