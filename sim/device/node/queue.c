/* A batch that waits on a semaphore stays at the head of its queue. The host may signal it with a
 * plain store, so a thread polls for as long as any batch waits. */
#define _GNU_SOURCE
#include "sim/device/node/queue.h"

#include "sim/device/node/batch.h"
#include "sim/device/node/node.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { POLL_NS = 200000 };

struct submission {
    struct batch batch;
    struct submission *next;
};

struct queue {
    uint32_t id;
    struct engine engine;
    struct submission *pending;
    struct queue *next;
};

static struct queue *queues;
static bool is_polling;

static struct queue **find_queue(uint32_t id)
{
    struct queue **link = &queues;

    while (*link != NULL && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static struct queue *open_queue(uint32_t id)
{
    struct queue **link = find_queue(id);

    if (*link == NULL) {
        *link = node_allocate(1, sizeof **link);
        (*link)->id = id;
    }
    return *link;
}

uint32_t queue_create(void)
{
    static uint32_t last_id;

    return open_queue(++last_id)->id;
}

static void retire_first(struct queue *queue)
{
    struct submission *first = queue->pending;

    queue->pending = first->next;
    space_destroy(&first->batch.space);
    free(first);
}

void queue_destroy(uint32_t id)
{
    struct queue **link = find_queue(id);
    struct queue *queue = *link;

    if (queue == NULL)
        return;
    while (queue->pending != NULL)
        retire_first(queue);
    *link = queue->next;
    free(queue);
}

/* Returns whether any batch still waits. */
static bool run_queues(void)
{
    bool waiting = false;

    for (struct queue *queue = queues; queue != NULL; queue = queue->next) {
        while (queue->pending != NULL && batch_run(&queue->pending->batch))
            retire_first(queue);
        waiting |= queue->pending != NULL;
    }
    return waiting;
}

static void pause_unlocked(void)
{
    node_unlock();
    nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    node_lock();
}

static void *poll_queues(void *unused)
{
    node_lock();
    while (run_queues())
        pause_unlocked();
    is_polling = false;
    node_unlock();
    return unused;
}

void queue_submit(uint32_t id, struct address_space space, uint64_t start)
{
    struct queue *queue = open_queue(id);
    struct submission **link = &queue->pending;
    pthread_t poller;

    while (*link != NULL)
        link = &(*link)->next;
    *link = node_allocate(1, sizeof **link);
    (*link)->batch = (struct batch){.engine = &queue->engine, .space = space, .address = start};

    if (!run_queues() || is_polling)
        return;
    is_polling = pthread_create(&poller, NULL, poll_queues, NULL) == 0;
    if (is_polling)
        pthread_detach(poller);
    else
        node_problem("cannot start a thread to watch a semaphore");
}

bool queue_wait(uint32_t handle, int64_t timeout_ns)
{
    for (int64_t waited_ns = 0;; waited_ns += POLL_NS) {
        const struct object *object = object_find(handle);

        if (object == NULL || object->references == 1)
            return true;
        if (timeout_ns >= 0 && waited_ns >= timeout_ns)
            return false;
        pause_unlocked();
    }
}
