/* The command lines of Intel's offline compiler, with its file names. */
#ifndef CLI_OCLOC_H
#define CLI_OCLOC_H

#include "cli/support/buffer.h"

/* All take the words after the program's name, or after the command word. */

/* Whether the line has one of ocloc's command words, -file or -device. */
bool is_ocloc_command(char **words);
enum verdict run_ocloc_command(char **words);

/* The defaults, if not null, stand in for -out_dir and for the input's name in the output's. */
enum verdict ocloc_compile(char **words, const char *default_folder, const char *default_base);
enum verdict ocloc_print_ids(char **words);
enum verdict ocloc_query(char **words);
enum verdict ocloc_print_help(void);
const char *ocloc_version(void);

#endif
