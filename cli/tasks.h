/* Carries out spvgen's own style of command line. */
#ifndef CLI_TASKS_H
#define CLI_TASKS_H

#include "cli/support/buffer.h"

/* Takes the words after the program's name. */
enum verdict run_own_command(char **words);

#endif
