/* What the program tells its user on stderr: errors and progress. */
#ifndef CLI_SUPPORT_MESSAGES_H
#define CLI_SUPPORT_MESSAGES_H

#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* How a step ended. Each style of command line has its own exit status for these. */
enum verdict {
    DONE,
    BUILD_FAILED,
    BAD_USAGE,
    UNKNOWN_DEVICE,
    BAD_DEVICE_LIST,
    UNREADABLE_FILE,
    UNWRITABLE_FILE,
};

/* Prints an error and returns the verdict. */
enum verdict complain(enum verdict verdict, const char *format, ...) PRINTF_LIKE(2);

/* Shows how far a batch has come, if stderr is a terminal. */
void show_progress(size_t done, size_t total, const char *current);
void clear_progress(void);

#endif
