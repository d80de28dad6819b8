/* Answers a call of libocloc's oclocInvoke, whose files are in memory. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "cli/exchange/records.h"

/* The program's name when libocloc starts it. */
#define INVOCATION_NAME "spvgen-for-libocloc"

/* Returns the command line's words, or null. From then on the caller's files are in use. */
char **start_invocation(void);
bool finish_invocation(int status);

/* The caller's headers, among other records. Empty if there is no such caller. */
const struct mapping *invocation_headers(void);

#endif
