#define _POSIX_C_SOURCE 200809L
#include "cli/support/messages.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static bool progress_is_shown;

void clear_progress(void)
{
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

void show_progress(size_t done, size_t total, const char *current)
{
    if (total < 2 || !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\r\033[K[%zu/%zu] %.60s", done + 1, total, current);
    progress_is_shown = true;
}

enum verdict complain(enum verdict verdict, const char *format, ...)
{
    va_list arguments;

    clear_progress();
    fputs("spvgen: error: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return verdict;
}
