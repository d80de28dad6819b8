/* The commands that another program carries out: doctor, enable and disable. */
#ifndef CLI_DELEGATE_H
#define CLI_DELEGATE_H

#include "cli/support/buffer.h"

bool is_delegated_command(const char *word);
/* Takes the whole command line, and returns only if that program cannot be started. */
enum verdict delegate(char **argv);

#endif
