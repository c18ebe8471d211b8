#include "trace/parallel.h"

#include <pthread.h>

enum { BATCHES = 8 };

typedef struct ring {
    const dhi_relay *relay;
    char *batches;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    size_t filled, drained;
    bool has_ended; /* either side has stopped */
} ring;

static void *batch_at(const ring *self, size_t number) {
    return self->batches + number % BATCHES * self->relay->batch_size;
}

/* Counts a filled batch, and returns whether to fill another. Waking costs more than a batch, so a
 * full ring is left to run half empty. */
static bool hand_over(ring *self, bool has_more) {
    pthread_mutex_lock(&self->lock);
    self->filled++;
    self->has_ended |= !has_more;
    if (self->has_ended || self->filled - self->drained >= BATCHES / 2)
        pthread_cond_signal(&self->changed);
    while (!self->has_ended && self->filled - self->drained == BATCHES)
        pthread_cond_wait(&self->changed, &self->lock);
    has_more = !self->has_ended;
    pthread_mutex_unlock(&self->lock);
    return has_more;
}

/* Scattered writes to memory that another core has just read halve the speed of filling, and one
 * copy does not. */
static void *fill_all(void *argument) {
    ring *self = argument;
    void *own = self->batches + BATCHES * self->relay->batch_size;
    for (size_t number = 0, goes_on = true; goes_on; number++) {
        bool has_more = self->relay->fill(self->relay->source, own);
        memcpy(batch_at(self, number), own, self->relay->batch_size);
        goes_on = hand_over(self, has_more);
    }
    return NULL;
}

/* Says how many batches are drained, and returns whether another is there to drain. */
static bool take_over(ring *self, size_t drained, bool goes_on) {
    pthread_mutex_lock(&self->lock);
    self->drained = drained;
    self->has_ended |= !goes_on;
    if (self->has_ended || self->filled - drained <= BATCHES / 2)
        pthread_cond_signal(&self->changed);
    while (!self->has_ended && self->filled == drained)
        pthread_cond_wait(&self->changed, &self->lock);
    goes_on &= self->filled > drained;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static void drain_all(ring *self) {
    bool goes_on = true;
    for (size_t number = 0; take_over(self, number, goes_on); number++)
        goes_on = self->relay->drain(self->relay->sink, batch_at(self, number));
}

static void take_turns(const dhi_relay *relay, void *batch) {
    for (bool goes_on = true; goes_on;) {
        goes_on = relay->fill(relay->source, batch);
        goes_on &= relay->drain(relay->sink, batch);
    }
}

bool dhi_relay_run(const dhi_relay *relay, size_t input_size) {
    bool is_large = input_size >= DHI_MANY_BYTES;
    ring self = {.relay = relay,
                 .batches = dhi_calloc(is_large ? BATCHES + 1 : 1, relay->batch_size),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER};
    if (!self.batches)
        return false;
    pthread_t filler;
    if (is_large && pthread_create(&filler, NULL, fill_all, &self) == 0) {
        drain_all(&self);
        pthread_join(filler, NULL);
    } else {
        take_turns(relay, self.batches);
    }
    pthread_cond_destroy(&self.changed);
    pthread_mutex_destroy(&self.lock);
    free(self.batches);
    return true;
}

size_t dhi_middle_run(const dhi_trace *trace) {
    size_t middle = 0;
    while (middle < trace->runs.count && trace->runs.items[middle].first < trace->events.count / 2)
        middle++;
    return middle;
}

void dhi_do_both(bool is_large, dhi_task *task, void *own, dhi_task *other_task, void *other) {
    pthread_t helper;
    bool has_helper = is_large && pthread_create(&helper, NULL, other_task, other) == 0;
    task(own);
    if (has_helper)
        pthread_join(helper, NULL);
    else
        other_task(other);
}
