/* Starting programs, and stopping this one. */
#define _GNU_SOURCE
#include "sim/device/run/run.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Atomic, because a signal may arrive on another thread. */
enum { STARTING = -1 };
static _Atomic pid_t child;
static _Atomic int last_signal;

void stop(enum exit_status status, const char *format, ...)
{
    va_list arguments;

    fputs("spvgen-run: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit((int)status);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        stop(EXIT_SET_UP, "out of memory");
    return text;
}

static void forward_signal(int number)
{
    last_signal = number;
    const pid_t target = child;

    if (target > 0)
        kill(target, number);
    else if (target != STARTING)
        _exit(EXIT_SIGNAL_BASE + number);
}

/* Stopping spvgen-run stops the program. Signals that are ignored, as under nohup, stay so. */
static void forward_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], forward_signal) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    }
}

int run_program(char **arguments, bool output_to_stderr)
{
    posix_spawn_file_actions_t actions;
    pid_t started;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    if (output_to_stderr)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    child = STARTING;
    forward_signals();
    int error = posix_spawnp(&started, arguments[0], &actions, NULL, arguments, environ);

    if (error != 0)
        stop(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", arguments[0],
             strerror(error));
    posix_spawn_file_actions_destroy(&actions);

    child = started;
    if (last_signal != 0)
        kill(started, last_signal);
    while (waitpid(started, &status, 0) < 0 && errno == EINTR)
        continue;
    child = 0;
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGPIPE && WTERMSIG(status) != SIGINT)
        fprintf(stderr, "spvgen-run: %s: %s\n", arguments[0], strsignal(WTERMSIG(status)));
    return EXIT_SIGNAL_BASE + WTERMSIG(status);
}
