/* Running another program on files in memory. Nothing here ends the process. */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

#include "cli/exchange/records.h"

/* A new process's file descriptors. */
enum channel { CHANNEL_INPUT, CHANNEL_OUTPUT, CHANNEL_ERRORS, CHANNEL_REPLY, CHANNEL_COUNT };

/* Searches the PATH for a bare name, and waits. A null channel is inherited, and the input is read
 * from its start. Returns false, with errno set, if the program did not start. `wait_status` is 0
 * if something else in this process collected it. */
bool run_program(const char *path, const char *const *words, FILE *const channels[CHANNEL_COUNT],
                 int *wait_status);

/* One request to one of spvgen's own programs. */
struct exchange {
    FILE *request;
    struct mapping reply, log; /* the log is all that the program printed */
    int status;                /* from the reply */
    char failure[256];         /* why a step returned false */
};

/* Close it even after a failure. */
bool exchange_open(struct exchange *exchange);

/* Runs the program at the first of the places, which are relative to the folder of the file
 * `beside` and end with null. It sees `name` as its own. */
bool exchange_run(struct exchange *exchange, const char *beside, const char *const *places,
                  const char *name);
void exchange_close(struct exchange *exchange);

/* The other end. The reply is null on failure. */
FILE *receive_request(struct mapping *request);
bool finish_reply(FILE *reply, int status);

#endif
