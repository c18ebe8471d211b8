/* The inside of an explanation, and what its rules share.
 *
 * Each rule looks at the sites of one method, gathers those that it suspects into cases, and offers
 * each case as a finding. The thresholds, which decide whether it is one, are in explain.c. */
#ifndef DHI_EXPLAIN_H
#define DHI_EXPLAIN_H

#include "correlate/work.h"
#include "view/view.h"

#include <dhmap/explain.h>

typedef enum dhi_code {
    DHI_FALLBACK,
    DHI_FRAGMENTED,
    DHI_CONVERSION,
    DHI_SLOW_KERNEL,
    DHI_FLOAT_IN_QUANTIZED,
    DHI_WARM_UP,
    DHI_MIXED_RUNS
} dhi_code;

typedef struct dhi_finding {
    dhm_insight insight;
    uint32_t method;
    const uint32_t *sites; /* by their place in the trace */
    size_t site_count;
} dhi_finding;

struct dhm_explanation {
    const dhm_profile *profile;
    dhi_stat stat;
    uint64_t unexamined; /* the time that no rule could look into */
    DHI_VEC(dhi_finding) findings;
    dhi_arena arena;
};

/* A site's self time in a run: by the user's statistic, and in the median run. */
typedef struct dhi_cost {
    double chosen, usual;
} dhi_cost;

typedef struct dhi_suspect {
    const dhi_site *site;
    dhi_cost cost;
    bool is_selected;
    bool shows_operators; /* it is a delegate call, with events inside it */
    const char *topic; /* a rule sets it to put the site in a case, with the others of that topic */
    dhi_cost stake;    /* and this, where not all of the cost is at stake */
    double rate, peer_rate; /* for a slow kernel, in FLOPs a unit of time */
} dhi_suspect;

/* One method or phase under examination. */
typedef struct dhi_inquiry {
    dhm_explanation *explanation;
    uint32_t method;
    const dhi_scope *scope;
    dhi_suspect *suspects; /* its timed sites in the main unit, in the order in which they ran */
    size_t count;
    dhi_cost whole;
    dhi_arena *arena;
    dhm_error *error;
} dhi_inquiry;

/* The suspects of one topic, the costliest first. */
typedef struct dhi_case {
    const char *topic;
    const dhi_suspect *const *suspects;
    size_t count;
    dhi_finding finding; /* all but its message, advice and calls are filled in */
    const char *subject; /* its ops and their modules in a few words */
    const char *kernels; /* likewise */
} dhi_case;

/* explain.c. Whether so much time is worth a finding of this code. */
bool dhi_is_worth_telling(const dhi_inquiry *inquiry, dhi_code code, dhi_cost stake);
const char *dhi_code_name(dhi_code code);

/* finding.c. Makes a case of each topic that the suspects were given, has `describe` word those
 * that are worth telling, and clears the topics for the next rule. */
dhm_status dhi_file_cases(dhi_inquiry *inquiry, dhi_code code,
                          dhm_status (*describe)(dhi_inquiry *inquiry, dhi_case *found));

/* A few distinct words for a message. All zero is empty. */
typedef struct dhi_word_list {
    const char *words[4];
    size_t count;
    bool has_more;
} dhi_word_list;

void dhi_word_list_add(dhi_word_list *list, const char *word);

/* "a, b and c", or "a, b, c, d and others". NULL when out of memory. */
const char *dhi_word_list_spell(const dhi_word_list *list, dhi_arena *arena);

/* Without "aten." or "aten::", which nearly every op starts with. */
const char *dhi_brief_op(const char *op);

/* The op that the site's line belongs to, as its author wrote it; NULL where it has none. */
const char *dhi_op_at(const dhi_inquiry *inquiry, const dhi_site *site);

/* Whether it ran on the runtime's own kernels, where a delegate might have taken it. */
static inline bool dhi_is_left_behind(const dhi_site *site) {
    return site->is_on_host || (!site->what.backend && site->key.instruction != DHI_NONE &&
                                (site->kernel || site->role == DHI_ROLE_KERNEL_CALL));
}

/* The rules. */
dhm_status dhi_find_fallbacks(dhi_inquiry *inquiry);
dhm_status dhi_find_fragmentation(dhi_inquiry *inquiry);
dhm_status dhi_find_conversions(dhi_inquiry *inquiry);
dhm_status dhi_find_slow_kernels(dhi_inquiry *inquiry);
dhm_status dhi_find_float_ops(dhi_inquiry *inquiry);

#endif
