/* Position p means that the first p steps are behind us. A forward sweep finds the positions that
 * can be reached after each event, a backward sweep those from which the end can be reached, and
 * an event's possible steps are those that lead from the one set to the other. Sets are bits, 64
 * positions to a word, and only the words that hold any are stored or visited. */
#include "correlate/align.h"

#include "base/vec.h"

#include <string.h>

typedef uint64_t word;
enum { WORD_BITS = 64 };

/* 160 MiB. The worst case of 20,000 steps and events, no two of one kind, needs 144. */
#define MAX_WORDS (((size_t)160 << 20) / sizeof(word))

/* Words `from` up to `to` of a set; the rest are zero. */
typedef struct band {
    size_t from, to;
    word *words;
} band;

/* What `fits` has said of 64 steps and one kind of event. */
typedef struct verdicts {
    word asked, fitting;
} verdicts;

typedef struct aligner {
    const dhi_align_problem *problem;
    dhi_alignment *result;
    size_t width; /* words in a whole set */
    size_t words_held;
    word *optional;
    word *ready, *ahead, *behind; /* scratch sets */
    band *reached;                /* by the count of events taken */
    verdicts **kinds;
} aligner;

static word bit_of(size_t position) {
    return (word)1 << position % WORD_BITS;
}

static size_t highest_bit(word bits) {
    size_t at = 0;
    for (size_t stride = WORD_BITS / 2; stride > 0; stride /= 2)
        if (bits >> (at + stride))
            at += stride;
    return at;
}

static size_t lowest_bit(word bits) {
    return highest_bit(bits & (~bits + 1));
}

static word word_at(const band *set, size_t at) {
    return at >= set->from && at < set->to ? set->words[at - set->from] : 0;
}

/* NULL when out of memory, or over the limit, which the outcome then says. */
static void *take_words(aligner *self, size_t count) {
    if (count > MAX_WORDS - self->words_held) {
        self->result->outcome = DHI_ALIGN_TOO_OPEN;
        return NULL;
    }
    self->words_held += count;
    return dhi_calloc(count, sizeof(word));
}

/* Those of the `wanted` steps in word `at` that the event fits. */
static word fitting(aligner *self, size_t event, size_t at, word wanted) {
    const dhi_align_problem *problem = self->problem;
    verdicts *known = &self->kinds[problem->events[event].kind][at];
    for (word open = wanted & ~known->asked; open; open &= open - 1) {
        size_t step = at * WORD_BITS + lowest_bit(open);
        if (step < problem->step_count && problem->fits(problem->context, step, event))
            known->fitting |= bit_of(step);
    }
    known->asked |= wanted;
    return known->fitting & wanted;
}

/* The steps that can take the next event: at a reached position, or after skipping optional ones.
 * The band borrows `ready`. */
static band ready_steps(aligner *self, const band *reached) {
    size_t at = reached->from;
    for (word carry = 0; at < self->width && (at < reached->to || carry); at++) {
        word bits = word_at(reached, at) | carry;
        word optional = self->optional[at];
        /* The carry of an addition runs through a run of optional steps and one past it. */
        bits |= ((bits & optional) + optional) ^ optional;
        carry = (bits & optional) >> (WORD_BITS - 1);
        self->ready[at] = bits;
    }
    return (band){reached->from, at, self->ready + reached->from};
}

static bool keep_band(aligner *self, band *kept, const word *set, size_t from, size_t to) {
    while (from < to && !set[from])
        from++;
    while (from < to && !set[to - 1])
        to--;
    *kept = (band){from, to, take_words(self, to - from)};
    if (kept->words)
        memcpy(kept->words, set + from, (to - from) * sizeof(word));
    return kept->words != NULL;
}

static bool advance(aligner *self, size_t event) {
    dhi_align_event traits = self->problem->events[event];
    if (!self->kinds[traits.kind])
        self->kinds[traits.kind] = take_words(self, 2 * self->width);
    if (!self->kinds[traits.kind])
        return false;
    const band *reached = &self->reached[event];
    band ready = ready_steps(self, reached);
    size_t to = ready.to < self->width ? ready.to + 1 : ready.to;
    word carry = 0;
    for (size_t at = ready.from; at < to; at++) {
        word taken = fitting(self, event, at, word_at(&ready, at));
        self->ahead[at] = taken << 1 | carry | (traits.may_be_stray ? word_at(reached, at) : 0);
        carry = taken >> (WORD_BITS - 1);
    }
    return keep_band(self, &self->reached[event + 1], self->ahead, ready.from, to);
}

static bool ends(aligner *self, const band *reached) {
    size_t end = self->problem->step_count;
    band ready = ready_steps(self, reached);
    return (word_at(&ready, end / WORD_BITS) & bit_of(end)) != 0;
}

/* False where memory ran out or the outcome says that there is no answer. */
static bool sweep_forward(aligner *self) {
    const word start = 1;
    if (!keep_band(self, &self->reached[0], &start, 0, 1))
        return false;
    size_t event = 0;
    for (; event < self->problem->event_count; event++) {
        if (!advance(self, event))
            return false;
        if (self->reached[event + 1].from == self->reached[event + 1].to)
            break;
    }
    if (event == self->problem->event_count && ends(self, &self->reached[event]))
        return true;
    self->result->outcome = DHI_ALIGN_IMPOSSIBLE;
    self->result->stuck_at = event;
    return false;
}

/* Adds the positions that lead to one of `set` over optional steps alone. */
static void skip_backward(const aligner *self, word *set, size_t from, size_t to) {
    word carry = 0;
    for (size_t at = to; at-- > from;) {
        word passable = self->optional[at];
        word bits = set[at] | (carry << (WORD_BITS - 1) & passable);
        for (size_t stride = 1; stride < WORD_BITS; stride *= 2) {
            bits |= bits >> stride & passable;
            passable &= passable >> stride;
        }
        set[at] = bits;
        carry = bits & 1;
    }
}

/* Drops the positions that are not also in `viable`. */
static void keep_viable(band *reached, const word *viable) {
    for (size_t at = reached->from; at < reached->to; at++)
        reached->words[at - reached->from] &= viable[at];
}

static dhi_align_choice span_of(const word *steps, size_t from, size_t to) {
    while (from < to && !steps[from])
        from++;
    while (from < to && !steps[to - 1])
        to--;
    if (from == to)
        return (dhi_align_choice){DHI_ALIGN_NO_STEP, DHI_ALIGN_NO_STEP, false};
    return (dhi_align_choice){from * WORD_BITS + lowest_bit(steps[from]),
                              (to - 1) * WORD_BITS + highest_bit(steps[to - 1]), false};
}

/* Adds to `behind` the positions at which the event can be stray, and says if there are any. */
static bool stay(aligner *self, const band *before, const band *after) {
    word strays = 0;
    for (size_t at = before->from; at < before->to; at++) {
        word unmoved = word_at(before, at) & word_at(after, at);
        self->behind[at] |= unmoved;
        strays |= unmoved;
    }
    return strays != 0;
}

/* The positions after the event are already narrowed to those of whole alignments. */
static void retreat(aligner *self, size_t event, word *used) {
    band *before = &self->reached[event];
    const band *after = &self->reached[event + 1];
    band ready = ready_steps(self, before);
    for (size_t at = ready.from; at < ready.to; at++) {
        word viable = word_at(after, at) >> 1 | word_at(after, at + 1) << (WORD_BITS - 1);
        self->behind[at] = self->ahead[at] = fitting(self, event, at, self->ready[at] & viable);
        used[at] |= self->ahead[at];
    }
    skip_backward(self, self->behind, ready.from, ready.to);
    self->result->choices[event] = span_of(self->ahead, ready.from, ready.to);
    self->result->choices[event].stray =
        self->problem->events[event].may_be_stray && stay(self, before, after);
    keep_viable(before, self->behind);
}

static void sweep_backward(aligner *self, word *used) {
    const dhi_align_problem *problem = self->problem;
    memset(self->behind, 0, self->width * sizeof(word));
    self->behind[problem->step_count / WORD_BITS] = bit_of(problem->step_count);
    skip_backward(self, self->behind, 0, self->width);
    keep_viable(&self->reached[problem->event_count], self->behind);
    for (size_t event = problem->event_count; event-- > 0;)
        retreat(self, event, used);
    for (size_t step = 0; step < problem->step_count; step++)
        self->result->may_run[step] = (used[step / WORD_BITS] & bit_of(step)) != 0;
}

enum { OPTIONAL_SET, READY_SET, AHEAD_SET, BEHIND_SET, USED_SET, SET_COUNT };

static bool solve(aligner *self, word *sets) {
    self->optional = sets + OPTIONAL_SET * self->width;
    self->ready = sets + READY_SET * self->width;
    self->ahead = sets + AHEAD_SET * self->width;
    self->behind = sets + BEHIND_SET * self->width;
    for (size_t step = 0; step < self->problem->step_count; step++)
        if (self->problem->steps[step] & DHI_ALIGN_OPTIONAL)
            self->optional[step / WORD_BITS] |= bit_of(step);
    if (!sweep_forward(self))
        return self->result->outcome != DHI_ALIGNED;
    sweep_backward(self, sets + USED_SET * self->width);
    return true;
}

dhm_status dhi_align(const dhi_align_problem *problem, dhi_alignment *alignment, dhm_error *error) {
    size_t events = problem->event_count;
    *alignment = (dhi_alignment){.choices = dhi_calloc(events, sizeof(dhi_align_choice)),
                                 .may_run = dhi_calloc(problem->step_count, sizeof(bool))};
    aligner self = {.problem = problem,
                    .result = alignment,
                    .width = problem->step_count / WORD_BITS + 1,
                    .reached = dhi_calloc(events + 1, sizeof(band)),
                    .kinds = (verdicts **)dhi_calloc(events, sizeof(verdicts *))};
    word *sets = dhi_calloc(self.width, SET_COUNT * sizeof(word));
    bool solved = alignment->choices && alignment->may_run && self.reached && self.kinds && sets &&
                  solve(&self, sets);
    for (size_t i = 0; self.reached && i <= events; i++)
        free(self.reached[i].words);
    for (size_t i = 0; self.kinds && i < events; i++)
        free(self.kinds[i]);
    free(self.reached);
    free((void *)self.kinds);
    free(sets);
    if (solved)
        return DHM_OK;
    alignment->outcome = DHI_ALIGN_IMPOSSIBLE;
    return dhi_no_memory(error);
}

void dhi_alignment_free(dhi_alignment *alignment) {
    free(alignment->choices);
    free(alignment->may_run);
    *alignment = (dhi_alignment){.outcome = DHI_ALIGN_IMPOSSIBLE};
}
