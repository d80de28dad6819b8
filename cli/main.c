/* The spvgen command: picks the style of command line, and with it the exit statuses. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/files.h"
#include "cli/ocloc/ocloc.h"
#include "cli/tasks.h"

/* ocloc's are the low bytes of oclocInvoke's error codes. */
static const struct {
    int own, ocloc;
} exit_statuses[] = {
    [DONE] = {0, 0},
    [BUILD_FAILED] = {1, 245},
    [BAD_USAGE] = {2, 226},
    [UNKNOWN_DEVICE] = {2, 223},
    [BAD_DEVICE_LIST] = {2, 1},
    [UNREADABLE_FILE] = {1, 225},
    [UNWRITABLE_FILE] = {1, 225},
};

int main(int argc, char **argv)
{
    if (argc < 1)
        return exit_statuses[BAD_USAGE].own;
    /* Past a file size limit, fail the write and clean up instead of dying. */
    signal(SIGXFSZ, SIG_IGN);

    char **words = argv + 1;
    const bool is_ocloc = is_same(base_name(argv[0]), "ocloc") || is_ocloc_command(words);
    enum verdict verdict = is_ocloc ? run_ocloc_command(words) : run_own_command(words);

    if (verdict == DONE && (fflush(stdout) != 0 || ferror(stdout)))
        verdict = complain(UNWRITABLE_FILE, "cannot write to stdout: %s", strerror(errno));
    return is_ocloc ? exit_statuses[verdict].ocloc : exit_statuses[verdict].own;
}
