#define _GNU_SOURCE
#include "cli/exchange/process.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool run_program(const char *path, const char *const *words, FILE *const channels[CHANNEL_COUNT],
                 int *wait_status)
{
    FILE *input = channels[CHANNEL_INPUT];
    posix_spawn_file_actions_t actions;
    pid_t process;

    /* Another process may have written it, so the stream's own position says nothing. */
    if (input && (fflush(input) != 0 || ferror(input) || lseek(fileno(input), 0, SEEK_SET) != 0))
        return false;
    int error = posix_spawn_file_actions_init(&actions);
    if (error == 0) {
        for (int i = 0; i < CHANNEL_COUNT && error == 0; i++) {
            if (channels[i])
                error = posix_spawn_file_actions_adddup2(&actions, fileno(channels[i]), i);
        }
        if (error == 0)
            error = posix_spawnp(&process, path, &actions, NULL, (char *const *)words, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    *wait_status = 0;
    while (error == 0 && waitpid(process, wait_status, 0) < 0 && errno == EINTR)
        continue;
    errno = error;
    return error == 0;
}

static bool give_up(struct exchange *exchange, const char *what, const char *program,
                    const char *reason)
{
    snprintf(exchange->failure, sizeof exchange->failure, "%s%.150s: %.70s", what, program, reason);
    return false;
}

bool exchange_open(struct exchange *exchange)
{
    *exchange = (struct exchange){.request = open_memory_file()};
    return exchange->request ||
           give_up(exchange, "cannot create a file in memory", "", strerror(errno));
}

static bool find_program(const char *beside, const char *const *places, char path[PATH_MAX])
{
    struct stat status;

    if (!realpath(beside, path))
        return false;
    char *name = strrchr(path, '/') + 1;

    for (; *places; places++) {
        snprintf(name, (size_t)(path + PATH_MAX - name), "%s", *places);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

static bool converse(struct exchange *exchange, const char *path, const char *name, FILE *log,
                     FILE *reply)
{
    FILE *const channels[CHANNEL_COUNT] = {exchange->request, log, log, reply};
    struct record status;
    int wait_status;

    if (!log || !reply ||
        !run_program(path, (const char *[]){name, NULL}, channels, &wait_status) ||
        !map_memory_file(log, &exchange->log) || !map_memory_file(reply, &exchange->reply))
        return give_up(exchange, "cannot run ", path, strerror(errno));
    if (!find_record(&exchange->reply, RECORD_STATUS, &status) || status.size_bytes != sizeof(int))
        return give_up(exchange, "no answer from ", path,
                       WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status))
                                                : "it ended early");
    memcpy(&exchange->status, status.bytes, sizeof(int));
    return true;
}

bool exchange_run(struct exchange *exchange, const char *beside, const char *const *places,
                  const char *name)
{
    char path[PATH_MAX] = "";

    if (!find_program(beside, places, path))
        return give_up(exchange, "cannot find ", *path ? path : beside,
                       "spvgen is not installed whole");
    FILE *log = open_memory_file(), *reply = open_memory_file();
    const bool is_answered = converse(exchange, path, name, log, reply);

    if (log)
        fclose(log);
    if (reply)
        fclose(reply);
    return is_answered;
}

void exchange_close(struct exchange *exchange)
{
    if (exchange->request)
        fclose(exchange->request);
    exchange->request = NULL;
    unmap(&exchange->reply);
    unmap(&exchange->log);
}

FILE *receive_request(struct mapping *request)
{
    return map_memory_file(stdin, request) ? fdopen(CHANNEL_REPLY, "w") : NULL;
}

bool finish_reply(FILE *reply, int status)
{
    if (!ferror(reply))
        write_record(reply, RECORD_STATUS, "", &status, sizeof status);
    return fclose(reply) == 0;
}
