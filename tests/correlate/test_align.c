/* The aligner, held against the truth of random edits and against a plain table of all ways. */
#include "testing.h"

#include "correlate/align.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_STEPS = 200, MAX_EVENTS = 2 * MAX_STEPS, WILDCARD = '?' };

/* Types and names are letters, and fit where they are equal. */
typedef struct trial {
    char types[MAX_STEPS], names[MAX_EVENTS];
    uint8_t steps[MAX_STEPS];
    dhi_align_event events[MAX_EVENTS];
    size_t causes[MAX_EVENTS];
    size_t step_count, event_count;
} trial;

static bool letters_fit(const void *context, size_t step, size_t event) {
    const trial *t = context;
    return t->types[step] == t->names[event] || t->types[step] == WILDCARD ||
           t->names[event] == WILDCARD;
}

static void add_event(trial *t, char name, size_t cause) {
    size_t at = t->event_count++;
    t->names[at] = name;
    t->causes[at] = cause;
    size_t first_alike = (size_t)((char *)memchr(t->names, name, at + 1) - t->names);
    t->events[at] = (dhi_align_event){first_alike, name == WILDCARD};
}

static dhi_alignment align(const trial *t) {
    dhi_align_problem problem = {t->steps,       t->step_count, t->events,
                                 t->event_count, letters_fit,   t};
    dhi_alignment alignment;
    assert_int_equal(dhi_align(&problem, &alignment, NULL), DHM_OK);
    return alignment;
}

/* After a step's letter, '-' makes it optional. `expected` has each event's
 * step as a digit, or '.' where there is no agreement. */
static void expect(const char *steps, const char *events, const char *expected) {
    trial t = {0};
    for (; *steps; steps++) {
        if (*steps == '-')
            t.steps[t.step_count - 1] = DHI_ALIGN_OPTIONAL;
        else
            t.types[t.step_count++] = *steps;
    }
    for (; *events; events++)
        add_event(&t, *events, 0);
    dhi_alignment alignment = align(&t);
    char found[32] = {0};
    for (size_t event = 0; event < t.event_count; event++) {
        size_t step = dhi_aligned_step(&alignment, event);
        found[event] = "0123456789."[step == DHI_ALIGN_NO_STEP ? 10 : step];
    }
    if (alignment.outcome == DHI_ALIGN_IMPOSSIBLE)
        (void)snprintf(found, sizeof found, "stuck at %zu", alignment.stuck_at);
    assert_string_equal(found, expected);
    dhi_alignment_free(&alignment);
}

static void answers_only_what_all_alignments_agree_on(void **state) {
    (void)state;
    expect("abc", "abc", "012");
    expect("aa-b", "ab", "02");
    expect("a-a-b", "ab", ".2");
    expect("", "", "");
    expect("a-", "", "");
}

static void an_unknown_costs_only_itself(void **state) {
    (void)state;
    expect("abc", "a?c", "012");
    expect("ac", "a?c", "0.1");
    expect("ab-c", "a?c", "0.2");
    expect("a?-c", "axc", "012");
}

static void says_where_alignment_fails(void **state) {
    (void)state;
    expect("abc", "axc", "stuck at 1");
    expect("abc", "ab", "stuck at 2");
    expect("ab", "abb", "stuck at 2");
    expect("", "a", "stuck at 0");
}

static unsigned below(uint64_t *seed, unsigned limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % limit;
}

/* Steps, and the events that they leave after drops, insertions and renames. */
static void make_trial(trial *t, uint64_t seed) {
    *t = (trial){.step_count = below(&seed, below(&seed, 2) ? 12 : MAX_STEPS)};
    unsigned letters = 1 + below(&seed, 6);
    unsigned optional_share = below(&seed, 11);
    for (size_t step = 0; step < t->step_count; step++) {
        char letter = (char)('a' + below(&seed, letters));
        bool optional = below(&seed, 10) < optional_share;
        t->types[step] = (char)(below(&seed, 20) ? letter : WILDCARD);
        t->steps[step] = optional ? DHI_ALIGN_OPTIONAL : 0;
        if (!optional || below(&seed, 2))
            add_event(t, (char)(below(&seed, 15) ? letter : WILDCARD), step);
        if (below(&seed, 20) == 0)
            add_event(t, WILDCARD, DHI_ALIGN_NO_STEP);
    }
}

static void is_never_wrong_under_random_edits(void **state) {
    (void)state;
    size_t events = 0;
    size_t answered = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        trial t;
        make_trial(&t, seed);
        dhi_alignment alignment = align(&t);
        assert_int_equal(alignment.outcome, DHI_ALIGNED);
        for (size_t event = 0; event < t.event_count; event++, events++) {
            size_t step = dhi_aligned_step(&alignment, event);
            assert_true(step == DHI_ALIGN_NO_STEP || step == t.causes[event]);
            answered += step != DHI_ALIGN_NO_STEP;
        }
        dhi_alignment_free(&alignment);
    }
    assert_true(answered > events / 10);
}

/* [events taken][steps behind]: whether the start leads here, and whether this leads to the end. */
typedef struct ways {
    bool from_start[MAX_EVENTS + 1][MAX_STEPS + 1], to_end[MAX_EVENTS + 1][MAX_STEPS + 1];
} ways;

/* Each step that can take the event from a position. */
#define FOR_EACH_MOVE(t, event, at, step)                                                          \
    for (size_t step = (at);                                                                       \
         step < (t)->step_count && (step == (at) || (t)->steps[step - 1] & DHI_ALIGN_OPTIONAL);    \
         step++)                                                                                   \
        if (letters_fit(t, step, event))

static void fill_from_start(const trial *t, ways *w) {
    w->from_start[0][0] = true;
    for (size_t event = 0; event < t->event_count; event++)
        for (size_t at = 0; at <= t->step_count; at++) {
            if (!w->from_start[event][at])
                continue;
            w->from_start[event + 1][at] |= t->events[event].may_be_stray;
            FOR_EACH_MOVE(t, event, at, step) w->from_start[event + 1][step + 1] = true;
        }
}

static dhi_align_choice plain_choice(const trial *t, ways *w, size_t event, bool *may_run) {
    dhi_align_choice choice = {DHI_ALIGN_NO_STEP, 0, false};
    for (size_t at = 0; at <= t->step_count; at++) {
        if (!w->from_start[event][at])
            continue;
        w->to_end[event][at] = t->events[event].may_be_stray && w->to_end[event + 1][at];
        choice.stray |= w->to_end[event][at];
        FOR_EACH_MOVE(t, event, at, step) {
            if (!w->to_end[event + 1][step + 1])
                continue;
            w->to_end[event][at] = may_run[step] = true;
            choice.first = step < choice.first ? step : choice.first;
            choice.last = step > choice.last ? step : choice.last;
        }
    }
    choice.last = choice.first == DHI_ALIGN_NO_STEP ? DHI_ALIGN_NO_STEP : choice.last;
    return choice;
}

static void expect_plain_answers(const trial *t, ways *w) {
    bool may_run[MAX_STEPS] = {0};
    dhi_alignment alignment = align(t);
    fill_from_start(t, w);
    size_t at = t->step_count;
    do
        w->to_end[t->event_count][at] = true;
    while (at-- > 0 && t->steps[at] & DHI_ALIGN_OPTIONAL);
    for (size_t event = t->event_count; event-- > 0;) {
        dhi_align_choice plain = plain_choice(t, w, event, may_run);
        assert_int_equal(alignment.choices[event].first, plain.first);
        assert_int_equal(alignment.choices[event].last, plain.last);
        assert_int_equal(alignment.choices[event].stray, plain.stray);
    }
    assert_int_equal(alignment.outcome == DHI_ALIGNED, w->to_end[0][0]);
    assert_memory_equal(alignment.may_run, may_run, t->step_count);
    dhi_alignment_free(&alignment);
}

static void agrees_with_a_plain_table(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        trial t;
        make_trial(&t, seed);
        ways *w = calloc(1, sizeof *w);
        assert_non_null(w);
        expect_plain_answers(&t, w);
        free(w);
    }
}

static bool always_fits(const void *context, size_t step, size_t event) {
    (void)context, (void)step, (void)event;
    return true;
}

/* Every step is optional and every event fits them all: the most ways that there can be. */
static dhi_alignment align_wide_open(size_t count) {
    uint8_t *steps = malloc(count);
    dhi_align_event *events = calloc(count, sizeof *events);
    assert_true(steps && events);
    memset(steps, DHI_ALIGN_OPTIONAL, count);
    dhi_align_problem problem = {steps, count, events, count, always_fits, NULL};
    dhi_alignment alignment;
    assert_int_equal(dhi_align(&problem, &alignment, NULL), DHM_OK);
    free(steps);
    free(events);
    return alignment;
}

static void follows_twenty_thousand_open_steps(void **state) {
    (void)state;
    dhi_alignment alignment = align_wide_open(20000);
    for (size_t event = 0; event < 20000; event++)
        assert_int_equal(dhi_aligned_step(&alignment, event), event);
    dhi_alignment_free(&alignment);
}

static void stops_at_its_memory_limit(void **state) {
    (void)state;
    dhi_alignment alignment = align_wide_open(100000);
    assert_int_equal(alignment.outcome, DHI_ALIGN_TOO_OPEN);
    assert_int_equal(dhi_aligned_step(&alignment, 0), DHI_ALIGN_NO_STEP);
    dhi_alignment_free(&alignment);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_only_what_all_alignments_agree_on),
        cmocka_unit_test(an_unknown_costs_only_itself),
        cmocka_unit_test(says_where_alignment_fails),
        cmocka_unit_test(is_never_wrong_under_random_edits),
        cmocka_unit_test(agrees_with_a_plain_table),
        cmocka_unit_test(follows_twenty_thousand_open_steps),
        cmocka_unit_test(stops_at_its_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
