/* The inside of a profile, and the passes that make one.
 *
 * Readers fill the profile's trace with raw events. The passes below then run in their order here
 * (pipeline.c), each adding to the runs, sites and events in place. Views and reports only read
 * the result. */
#ifndef DHI_PROFILE_H
#define DHI_PROFILE_H

#include "correlate/frames.h"
#include "correlate/id_index.h"
#include "import/call_check.h"
#include "trace/trace.h"

#include <dhmap/view.h>

/* Runs that are so slow that they should not be averaged with the others. */
typedef struct dhi_odd_runs {
    const char *message; /* with the option to type; NULL where there are none */
    bool are_first;      /* as a warm-up is */
    double excess;       /* what they add to the mean */
} dhi_odd_runs;

/* A method that runs may belong to, or one phase of it. */
typedef struct dhi_scope {
    const char *name;         /* NULL where unknown */
    const char *phase;        /* NULL for the runs that were given none */
    const char *title;        /* what tells it from the others that ran; NULL where unknown */
    const dhm_method *method; /* NULL where the map has none; `index` is then empty */
    dhi_index index;          /* these two are built by dhi_scope_prepare */
    dhi_fitter fitter;
    dhi_id_index ids;       /* built on first use */
    dhm_member *members;    /* by node number; built by dhi_describe_sites where the method ran */
    uint64_t *places;       /* likewise: see dhi_place_in_module */
    dhm_operands *operands; /* likewise, by dhi_measure_work, as is the next */
    struct dhi_node_work *work;
    dhi_hidden hidden;
    size_t runs;
    uint64_t wall[DHI_TIME_UNITS]; /* of all its runs, by unit */
    bool has_unit[DHI_TIME_UNITS];
    const dhi_run **run_list;        /* by their number */
    double fastest, median, slowest; /* wall times, in the profile's main unit */
    dhi_odd_runs odd_runs;
} dhi_scope;

struct dhm_profile {
    dhi_trace trace;
    const dhm_map *map;           /* may be NULL */
    DHI_VEC(dhi_scope *) methods; /* the map's by their number, then any others */
    DHI_VEC(uint32_t) ran;        /* those with runs, in order of their first */
    dhm_totals totals[DHI_TIME_UNITS];
    size_t unit_count;
    dhi_hidden hidden;
    bool has_phases; /* the user named some runs that were kept */
    bool has_tracks; /* some run has events on several */
};

/* As dhm_profile_parse, but a mapped file's pages are let go as it is read. The caller closes it.
 */
dhm_status dhi_profile_from_input(dhi_input *input, const dhm_profile_options *options,
                                  dhm_profile **profile, dhm_error *error);

/* Finds each run's method, drops the runs that are not wanted, and gives each method its own sites.
 */
dhm_status dhi_choose_methods(dhm_profile *profile, dhm_error *error);

/* Gives every site its backend, kind, clock and match. */
dhm_status dhi_attribute_sites(dhm_profile *profile, dhm_error *error);

/* Withdraws the claims whose handles the graph lacks, or has on unrelated nodes. */
dhm_status dhi_verify_claims(dhm_profile *profile, dhm_error *error);

/* Gives every event its parent. */
dhm_status dhi_nest_events(dhi_trace *trace, dhm_error *error);

/* Gives every site its unit, and turns raw numbers into nanoseconds where a rate is known. */
dhm_status dhi_convert_clocks(dhi_trace *trace, dhm_error *error);

/* Works out self times, and the sums for each site and for the profile. */
dhm_status dhi_account_time(dhm_profile *profile, dhm_error *error);

/* Turns each site's handles into nodes, ops, a module and a line. */
dhm_status dhi_describe_sites(dhm_profile *profile, dhm_error *error);

/* Works out what each source op reads, writes and computes, and what each site computed in. */
dhm_status dhi_measure_work(dhm_profile *profile, dhm_error *error);

/* Notes which file would give rows the source ops that they lack. */
dhm_status dhi_advise_on_files(dhm_profile *profile, dhm_error *error);

/* Finds each method's median run, and notes a warm-up or runs of two kinds. */
dhm_status dhi_review_runs(dhm_profile *profile, dhm_error *error);

dhm_status dhi_scope_prepare(dhi_scope *scope, dhm_error *error);

/* Refuses a unit that is not known, or a rate that is not positive. */
dhm_status dhi_check_clock_options(const dhm_profile_options *options, dhm_error *error);

/* The scope of a site or run; NULL for loading and for a site with no events. */
static inline dhi_scope *dhi_scope_of(const dhm_profile *profile, uint32_t method) {
    return method < profile->methods.count ? profile->methods.items[method] : NULL;
}

/* "decode (forward)" for a phase of a method, or the one of them that is not NULL. NULL when out of
 * memory. */
const char *dhi_phase_title(dhi_arena *arena, const char *method, const char *phase);

/* The title of a site's or a row's scope where several ran; otherwise NULL. */
const char *dhi_title_among_others(const dhm_profile *profile, uint32_t method);

/* Of every method. */
size_t dhi_all_runs(const dhm_profile *profile);

/* The time spent loading, in the most telling unit that any of it has. */
uint64_t dhi_loading_time(const dhm_profile *profile, dhm_unit *unit);

/* Two clocks can be compared once both are in nanoseconds, and never before. */
static inline bool dhi_comparable(const dhi_site *a, const dhi_site *b) {
    return dhi_is_timed(a->what.kind) && dhi_is_timed(b->what.kind) &&
           a->what.unit == b->what.unit && (a->what.unit == DHM_UNIT_NS || a->clock == b->clock);
}

/* What to call an event where a person reads it. */
static inline const char *dhi_readable_name(const dhm_attribution *what) {
    return what->label ? what->label : what->name;
}

static inline bool dhi_is_claim(dhm_match match) {
    return match == DHM_MATCH_EXACT || match == DHM_MATCH_INFERRED;
}

/* Of the nodes that share the first handle among these, the one that does the op's work; or NULL.
 */
const dhm_node *dhi_principal_node(dhi_nodes nodes);

/* The node that stands for the source op which this one is a part of; NULL where it has no handle.
 */
const dhm_node *dhi_first_of_its_op(const dhi_index *index, const dhm_node *node);

/* That node for the op that `handle` names among the nodes of `what`; or NULL where none has it.
 * Its number is the op's place in the scope's `members` and `operands`. */
const dhm_node *dhi_member_node(const dhi_scope *scope, const dhm_attribution *what,
                                dhm_handle handle);

/* The node that gives `what` its line and the start of its name: a heavy op before any other, and
 * the op that a quantize node serves before that node. NULL where it has no nodes. */
const dhm_node *dhi_lead_node(const dhi_scope *scope, const dhm_attribution *what);

/* The node's op as its author wrote it, as far as that is known. */
const char *dhi_written_op(const dhm_node *node);

/* Fills `op`, `module`, `frame` and `source` from `nodes`. */
dhm_status dhi_describe_nodes(const dhi_scope *scope, dhi_arena *arena, dhm_attribution *what,
                              dhm_error *error);

/* A number that like ops of like modules share: it stands for the line of the first op, and for
 * which of the module's like ops on that line it is. 0 where there is no source op. */
uint64_t dhi_place_in_module(const dhi_scope *scope, const dhm_attribution *what);

/* Puts nodes of one method in the graph's order. */
void dhi_sort_nodes(const dhm_node **nodes, size_t count);

/* Fills `nodes` from `handles`. */
dhm_status dhi_find_nodes(const dhi_scope *scope, dhi_arena *arena, dhm_attribution *what,
                          dhm_error *error);

#endif
