/* The virtual render node: one per process, behind one lock. Everything in this folder runs with
 * the lock held, unless it says otherwise. */
#ifndef DEVICE_NODE_NODE_H
#define DEVICE_NODE_NODE_H

#include "sim/device/protocol.h"
#include "sim/zebin/lines.h"

#define NODE_EXPORT __attribute__((visibility("default")))

enum { TIMESTAMP_HZ = 12500000 };

void node_lock(void);
void node_unlock(void);

const struct settings *node_settings(void);
uint64_t node_timestamp(void);

/* Ends the process when memory runs out: the driver cannot recover from a lost batch. */
void *node_resize(void *memory, size_t count, size_t element_bytes);
void *node_allocate(size_t count, size_t element_bytes); /* zeroed */

void node_record(struct record_header header, const char *text);
/* Reports what a kernel did wrong. The text ends with a newline; the source may be unknown. */
void node_report(const char *text, struct sim_source_line source);
/* Reports a fault in what the driver sent, which fails the run. */
__attribute__((format(printf, 1, 2))) void node_problem(const char *format, ...);

/* Answers a DRM request. Returns 0 or an errno value. */
int node_ioctl(unsigned long request, void *argument);

#endif
