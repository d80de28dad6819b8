/* The spvgen command: picks the style of command line, and with it the exit statuses. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/delegate.h"
#include "cli/ocloc/invocation.h"
#include "cli/ocloc/ocloc.h"
#include "cli/support/files.h"
#include "cli/tasks.h"

/* ocloc's are oclocInvoke's error codes, of which an exit status is the low byte. */
static const struct {
    int own, ocloc;
} exit_statuses[] = {
    [DONE] = {0, 0},
    [BUILD_FAILED] = {1, -11},
    [BAD_USAGE] = {2, -5150},
    [UNKNOWN_DEVICE] = {2, -33},
    [BAD_DEVICE_LIST] = {2, 1},
    [UNREADABLE_FILE] = {1, -5151},
    [UNWRITABLE_FILE] = {1, -5151},
};

int main(int argc, char **argv)
{
    if (argc < 1)
        return exit_statuses[BAD_USAGE].own;
    /* Past a file size limit, fail the write and clean up instead of dying. */
    signal(SIGXFSZ, SIG_IGN);

    if (is_delegated_command(argv[1]))
        return exit_statuses[delegate(argv)].own;
    const bool is_invoked = is_same(argv[0], INVOCATION_NAME);
    char **words = is_invoked ? start_invocation() : argv + 1;
    if (!words)
        return exit_statuses[BAD_USAGE].own;
    const bool is_ocloc =
        is_invoked || is_same(base_name(argv[0]), "ocloc") || is_ocloc_command(words);
    enum verdict verdict = is_ocloc ? run_ocloc_command(words) : run_own_command(words);

    if (verdict == DONE && (fflush(stdout) != 0 || ferror(stdout)))
        verdict = complain(UNWRITABLE_FILE, "cannot write to stdout: %s", strerror(errno));
    if (is_invoked)
        return finish_invocation(exit_statuses[verdict].ocloc) ? 0 : 1;
    return is_ocloc ? exit_statuses[verdict].ocloc & 0xff : exit_statuses[verdict].own;
}
