/* Words what a kernel did wrong and hands it to the host. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/machine.h"

enum { MESSAGE_BYTES = 512, TEXT_BYTES = 1536 };

static const char *kernel_name(const struct sim *sim)
{
    return sim->dispatch.kernel ? sim->dispatch.kernel : "(unnamed)";
}

static void deliver(struct sim *sim, const struct sim_report *report)
{
    sim->counts.reports++;
    if (sim->host.report)
        sim->host.report(sim->host.user, report);
}

static bool is_first_report(struct op *op, const char *rule)
{
    for (uint32_t i = 0; i < MAX_REPORTED_RULES; i++) {
        if (!op->reported[i]) {
            op->reported[i] = rule;
            return true;
        }
        if (strcmp(op->reported[i], rule) == 0)
            break;
    }
    return false;
}

__attribute__((format(printf, 3, 0))) static void
report_instruction(struct thread *thread, const char *rule, const char *format, va_list arguments)
{
    struct sim *sim = thread->sim;
    char message[MESSAGE_BYTES];
    char disassembly[SIM_TEXT_BYTES] = "(not decoded)";
    char text[TEXT_BYTES];
    struct sim_report report = {
        .kernel = kernel_name(sim),
        .rule = rule,
        .message = message,
        .disassembly = disassembly,
        .offset = (uint32_t)(thread->op->address - sim->dispatch.entry),
        .thread = thread->index,
        .text = text,
    };

    memcpy(report.group, thread->group->id, sizeof report.group);
    vsnprintf(message, sizeof message, format, arguments);
    if (thread->op->is_decoded)
        sim_disassemble(sim->platform, &thread->op->inst, report.offset, disassembly);
    snprintf(text, sizeof text,
             "kernel %.256s, offset %u, group (%u, %u, %u), thread %u: %s: %s\n    %s\n",
             report.kernel, report.offset, report.group[0], report.group[1], report.group[2],
             report.thread, rule, message, disassembly);
    deliver(sim, &report);
}

void sim_report(struct thread *thread, const char *rule, const char *format, ...)
{
    va_list arguments;

    if (!is_first_report(thread->op, rule))
        return;
    va_start(arguments, format);
    report_instruction(thread, rule, format, arguments);
    va_end(arguments);
}

void sim_fault(struct thread *thread, const char *rule, const char *format, ...)
{
    va_list arguments;

    if (thread->sim->stopped)
        return;
    thread->sim->stopped = true;
    thread->state = THREAD_FAULTED;
    va_start(arguments, format);
    report_instruction(thread, rule, format, arguments);
    va_end(arguments);
}

void sim_refuse(struct sim *sim, const char *message)
{
    char text[TEXT_BYTES];
    const struct sim_report report = {
        .kernel = kernel_name(sim),
        .rule = "dispatch",
        .message = message,
        .disassembly = "",
        .text = text,
    };

    snprintf(text, sizeof text, "kernel %.256s: %s: %s\n", report.kernel, report.rule, message);
    sim->stopped = true;
    deliver(sim, &report);
}
