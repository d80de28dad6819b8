/* Runs the trial in a process of its own, and turns what it finds into advice. */
#define _GNU_SOURCE
#include "cli/setup/doctor.h"

#include "cli/setup/setup.h"
#include "spvgen.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REPORT_IT                                                                             \
    "If 'spvgen disable' cures it, the fault is spvgen's: please report it with all of this " \
    "output."

/* A driver that calls exit must not pass for a finding. */
enum { FIRST_FINDING_STATUS = 64 };

static const struct {
    const char *problem, *remedy;
} advice[FINDING_COUNT] = {
    [NO_LOADER] = {"OpenCL is not installed", "Install ocl-icd-libopencl1 and intel-opencl-icd."},
    [NO_GPU] = {"Linux shows no Intel GPU",
                "Load the i915 or xe module, or pass /dev/dri into the container. Without a GPU, "
                "try 'spvgen-run -- spvgen doctor'."},
    [NO_ACCESS] = {"you may not use the GPU",
                   "Run 'sudo usermod -aG render $USER', and log in again."},
    [NO_DRIVER] = {"Intel's OpenCL driver is not installed", "Install intel-opencl-icd."},
    [GPU_NOT_OFFERED] = {"Intel's OpenCL driver does not offer the GPU",
                         "It may be older than the GPU, or lack its compiler: see any message "
                         "above, and update intel-opencl-icd."},
    [SWITCHED_OFF] = {"spvgen is switched off, so programs get IGC",
                      "Run 'spvgen enable' and log in again, or 'sudo spvgen enable --system'."},
    [OLD_SESSION] = {"spvgen is switched on, but not in this session",
                     "Log in again, and see that nothing replaces LD_LIBRARY_PATH."},
    [OVERRIDDEN] = {"spvgen is switched on, but the driver finds IGC first",
                    "Take IGC's folder out of LD_LIBRARY_PATH, and run 'sudo ldconfig'."},
    [NO_FRONT_END] = {"the driver has no front end for OpenCL C",
                      "Install the libigdfcl package that goes with intel-opencl-icd."},
    [KERNEL_NOT_BUILT] = {"the kernel does not build",
                          "See the build log above, and check SPVGEN_OPTIONS. " REPORT_IT},
    [LEFT_TO_IGC] = {"spvgen left the kernel to IGC",
                     "The build log above says why. Programs work, but start no sooner."},
    [KERNEL_NOT_RUN] = {"the driver cannot run the kernel", REPORT_IT},
    [WRONG_VALUES] = {"the kernel computes wrong values", REPORT_IT},
    [CRASH] = {"a program would crash", "See any message above. " REPORT_IT},
    [HANG] = {"a program would hang", "See whether dmesg tells of a GPU hang. " REPORT_IT},
};

void print_fact(const char *subject, const char *format, ...)
{
    va_list arguments;

    printf("%-12s ", subject);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}

static enum finding try_in_a_process(unsigned timeout_seconds)
{
    int status;

    signal(SIGCHLD, SIG_DFL);
    const pid_t process = fork();

    if (process == 0) {
        /* The driver's and the adapter's messages belong in the report. */
        dup2(STDOUT_FILENO, STDERR_FILENO);
        signal(SIGALRM, SIG_DFL);
        alarm(timeout_seconds);
        exit(FIRST_FINDING_STATUS + (int)try_opencl());
    }
    if (process < 0 || waitpid(process, &status, 0) != process) {
        complain(BUILD_FAILED, "cannot start the trial: %s", strerror(errno));
        exit(EXIT_FAILURE);
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        print_fact("trial", "no result after %u s", timeout_seconds);
        return HANG;
    }
    const int finding = WIFEXITED(status) ? WEXITSTATUS(status) - FIRST_FINDING_STATUS : -1;

    if (finding >= 0 && finding < FINDING_COUNT)
        return (enum finding)finding;
    if (WIFSIGNALED(status))
        print_fact("trial", "%s", strsignal(WTERMSIG(status)));
    else
        print_fact("trial", "ended with status %d", WEXITSTATUS(status));
    return CRASH;
}

bool run_doctor(const char *adapter_folder, unsigned timeout_seconds)
{
    const bool is_on_for_user = is_switched_on(FOR_USER),
               is_on_for_all = is_switched_on(FOR_SYSTEM);

    print_fact("spvgen", "%s, build %s", spvgen_version(), spvgen_build_id());
    print_fact("adapter", "%s", adapter_folder);
    print_fact("switched", "%s for this user, %s for the system", is_on_for_user ? "on" : "off",
               is_on_for_all ? "on" : "off");
    const enum finding if_no_gpu = describe_machine();
    enum finding finding = try_in_a_process(timeout_seconds);

    if (finding == NO_GPU)
        finding = if_no_gpu;
    else if (finding == SWITCHED_OFF && (is_on_for_all || is_on_for_user))
        finding = is_on_for_all ? OVERRIDDEN : OLD_SESSION;
    if (finding == HEALTHY)
        puts("\nAll is well: programs get spvgen, and its code computes the right values.");
    else
        printf("\nProblem: %s.\n%s\n", advice[finding].problem, advice[finding].remedy);
    return finding == HEALTHY;
}
