/* A view: a profile's events rolled up into ranked rows. Part of libdhmap-profile.
 * See error.h for errors and threads. */
#ifndef DHMAP_VIEW_H
#define DHMAP_VIEW_H

#include <dhmap/profile.h>
#include <dhmap/value.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dhm_by {
    DHM_BY_OP = 0,
    DHM_BY_EVENT = 1,
    DHM_BY_TYPE = 2,
    DHM_BY_MODULE = 3,
    DHM_BY_LINE = 4,
    DHM_BY_BACKEND = 5,
    DHM_BY_KERNEL = 6
} dhm_by;

/* "op", "event" and so on, or NULL past the last. The string is static. */
const char *dhm_by_name(dhm_by by);

/* What to see of a profile, for views, reports and diffs alike. Everything but `size` may be left
 * zero. It and its strings are borrowed for the call. */
typedef struct dhm_selection {
    size_t size; /* sizeof(dhm_selection) */
    /* One of dhm_stat_name's: what ranks the rows and stands for their time per run. NULL is
     * "mean", except in a diff. */
    const char *stat;
    /* Repeated layers are one: the numbers in a module's path become "*", as in "layers.*.attn". A
     * number that ends a path with other numbers stays, since it tells a layer's parts apart. */
    bool fold;
    size_t depth; /* module paths are cut to this many levels; 0 keeps them whole */
    /* POSIX extended regular expressions, searched for in each op, module and source file. What
     * `focus` does not find, or `ignore` does, stays as one row for the rest. */
    const char *focus, *ignore;
} dhm_selection;

#define DHM_SELECTION(...) (&(const dhm_selection){.size = sizeof(dhm_selection), __VA_ARGS__})

/* "mean", "median" and "min", then NULL. The strings are static. */
const char *dhm_stat_name(size_t position);

typedef struct dhm_view_options {
    size_t size; /* sizeof(dhm_view_options) */
    dhm_by by;
    size_t top;   /* keep this many rows of each unit, and one for the rest; 0 keeps all */
    bool loading; /* view the events of loading, not those of the runs */
    const dhm_selection *selection; /* may be NULL */
} dhm_view_options;

#define DHM_VIEW(...) (&(const dhm_view_options){.size = sizeof(dhm_view_options), __VA_ARGS__})

/* A source op, named in a way that survives the renumbering of handles. */
typedef struct dhm_member {
    dhm_handle handle;
    const char *module; /* may be NULL */
    const char *op;
    uint32_t occurrence; /* from 0, among the method's ops with this module and op */
} dhm_member;

/* The tensors that a source op reads and writes, with the sizes that the profile's options supply.
 * Only the library makes these, so that later releases can append fields. */
typedef struct dhm_operands {
    const dhm_value *const *inputs;
    size_t input_count;
    const dhm_value *const *outputs;
    size_t output_count;
    /* Twice the multiply-adds of one execution of a matrix product, a convolution or an attention.
     * It is NaN for any other op, and where a size is not known. */
    double flops;
} dhm_operands;

/* Only the library makes rows, so that later releases can append fields. */
typedef struct dhm_row {
    /* Where a row's events differ, a field is empty. `match` is then the weaker of exact and
     * inferred, or by backend and for the rest, the class with the most time. */
    const dhm_attribution *what;
    const dhm_member *members; /* by op only */
    size_t member_count;
    bool is_rest; /* it stands for the rows beyond `top`, and those that the selection drops */
    size_t runs;  /* of its method */
    uint64_t count;
    uint64_t total; /* with the events inside it; by module, with its submodules */
    uint64_t self;
    uint64_t accounted[DHM_MATCH_COUNT]; /* `self` by class */

    /* By event, the samples are each occurrence's duration. Otherwise they are the row's self time
     * in each run, where runs in which it did not occur count as 0 but are not listed. */
    const uint64_t *samples;
    const uint32_t *sample_runs; /* each one's run within the method */
    size_t sample_count;
    double mean;
    bool has_spread; /* false for aggregates and the rest: the figures below are then 0 */
    uint64_t min, max;
    double p10, p50, p90, stddev;
    double per_run; /* its self time in a run, by the selection's statistic */

    const dhm_operands *const *operands; /* one for each member */
    const char *const *kernels;          /* what ran, the costliest first */
    size_t kernel_count;
    const char *dtype; /* what it computed in; NULL where that is not known, or differs */
    /* In one run: its ops' FLOPs, and the size of what they read and write. Each is NaN where it is
     * not known, as where the row holds only some of an op's kernels. */
    double flops, bytes;
    size_t repeats; /* how many layers were folded into it; otherwise 1 */
} dhm_row;

typedef struct dhm_view dhm_view;

/* The caller frees the view before its profile. `options` may be NULL. */
dhm_status dhm_view_new(const dhm_profile *profile, const dhm_view_options *options,
                        dhm_view **view, dhm_error *error);
void dhm_view_free(dhm_view *view);

/* Rows come by unit, the main one first, and then by `per_run` times `runs`. The view owns them. */
size_t dhm_view_row_count(const dhm_view *view);
const dhm_row *dhm_view_row(const dhm_view *view, size_t position);

/* Stores the position of the row that holds the profile's event number `event`. False where the
 * view leaves that event out, or counts it only among the rest. */
bool dhm_view_event_row(const dhm_view *view, size_t event, size_t *position);

#ifdef __cplusplus
}
#endif
#endif
