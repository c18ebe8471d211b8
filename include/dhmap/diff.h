/* Compares two profiles by source op, across builds and backends. Part of libdhmap-profile.
 * See error.h for errors and threads. */
#ifndef DHMAP_DIFF_H
#define DHMAP_DIFF_H

#include <dhmap/output.h>
#include <dhmap/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `version` of JSON diffs. */
#define DHM_DIFF_VERSION 1

/* One side of a comparison: each op's time per run, and how much that varies. It borrows nothing.
 */
typedef struct dhm_timings dhm_timings;

/* The caller frees what each of these three yields. */
dhm_status dhm_timings_new(const dhm_profile *profile, dhm_timings **timings, dhm_error *error);

/* Reads a JSON report by op, or else a trace as dhm_profile_read does, and fails as that does. Of
 * `options`, which may be NULL, only `method` applies to a report. A report by another view, or one
 * cut to its top rows, fails with DHM_ERROR_ARGUMENT. */
dhm_status dhm_timings_read(const char *path, const dhm_profile_options *options,
                            dhm_timings **timings, dhm_error *error);

/* The same, from memory. `name` stands for the file in errors. */
dhm_status dhm_timings_parse(const void *bytes, size_t size, const char *name,
                             const dhm_profile_options *options, dhm_timings **timings,
                             dhm_error *error);

void dhm_timings_free(dhm_timings *timings);

typedef enum dhm_trend {
    DHM_TREND_UNCHANGED = 0, /* equal, or within the noise */
    DHM_TREND_SLOWER = 1,
    DHM_TREND_FASTER = 2,
    DHM_TREND_APPEARED = 3,
    DHM_TREND_VANISHED = 4
} dhm_trend;

/* "unchanged", "slower" and so on, or NULL past the last. The string is static. */
const char *dhm_trend_name(dhm_trend trend);

/* Whether a method's time per run grew by more than the limit. */
typedef enum dhm_gate {
    DHM_GATE_NONE = 0, /* there is no limit */
    DHM_GATE_PASSED = 1,
    DHM_GATE_INCONCLUSIVE = 2, /* the runs cannot tell */
    DHM_GATE_FAILED = 3
} dhm_gate;

/* "passed" and so on; NULL for none and past the last. The string is static. */
const char *dhm_gate_name(dhm_gate gate);

/* How one method, or one group of its ops, changed. Only the library makes these, so that later
 * releases can append fields. */
typedef struct dhm_change {
    const char *method;
    const char *name;          /* the ops in a few words, or the event's, module's or method's */
    const char *module;        /* the deepest that holds the members; NULL where unknown */
    const char *source;        /* as "model.py:15"; may be NULL */
    const dhm_member *members; /* whose handles are DHM_NO_HANDLE, since the sides' differ */
    size_t member_count;
    const char *old_backend, *new_backend; /* NULL where there is none, or there are several */
    size_t old_runs, new_runs;             /* of the method */
    dhm_unit unit;
    double old_time, new_time; /* per run; 0 on the side that lacks it */
    bool has_noise;            /* false where neither side has two runs to compare */
    double noise;              /* a difference of medians up to this size may be chance */
    bool estimate;             /* a producer modelled some of the time */
    dhm_trend trend;
    dhm_gate gate; /* for a method in the main unit; otherwise DHM_GATE_NONE */
    size_t
        runs_needed; /* on each side, where the gate is inconclusive; 0 where no number would do */
} dhm_change;

/* Whether a diff can be by this view. */
bool dhm_diff_groups_by(dhm_by by);

typedef struct dhm_diff_options {
    size_t size; /* sizeof(dhm_diff_options) */
    dhm_by by;   /* one that dhm_diff_groups_by; by kernel, neither side may be a report */
    bool has_limit;
    double fail_above; /* the limit, in percent, for dhm_diff_gate */
    /* May be NULL. The statistic is the median unless it names another, or a side is a report of
     * the first release, which has only its methods' means. Verdicts go by ranks whatever it is. */
    const dhm_selection *selection;
} dhm_diff_options;

#define DHM_DIFF(...) (&(const dhm_diff_options){.size = sizeof(dhm_diff_options), __VA_ARGS__})

typedef struct dhm_diff dhm_diff;

/* The caller frees the diff before either side. `options` may be NULL. Fails with
 * DHM_ERROR_MISMATCH where the sides count time in different units, or share no method. */
dhm_status dhm_diff_new(const dhm_timings *old_side, const dhm_timings *new_side,
                        const dhm_diff_options *options, dhm_diff **diff, dhm_error *error);
void dhm_diff_free(dhm_diff *diff);

/* The diff owns what these return. Each yields NULL past the end. */

/* Each method's wall time, once for each unit that it has; the main unit comes first. */
const dhm_change *dhm_diff_method(const dhm_diff *diff, size_t position);

/* Rows come by unit, and then by the size of their change. */
const dhm_change *dhm_diff_row(const dhm_diff *diff, size_t position);

/* Those of reading either side, and of comparing them. */
const char *dhm_diff_warning(const dhm_diff *diff, size_t position);

/* The worst of the methods' gates. */
dhm_gate dhm_diff_gate(const dhm_diff *diff);

/* Whether that is DHM_GATE_FAILED. */
bool dhm_diff_regressed(const dhm_diff *diff);

typedef struct dhm_diff_print_options {
    size_t size;        /* sizeof(dhm_diff_print_options) */
    const char *format; /* one of dhm_diff_format's names; NULL is "table" */
    size_t top;         /* print this many rows of each unit, and one for the rest; 0 prints all */
    bool colour;        /* for tables */
} dhm_diff_print_options;

#define DHM_DIFF_PRINT(...)                                                                        \
    (&(const dhm_diff_print_options){.size = sizeof(dhm_diff_print_options), __VA_ARGS__})

/* The name of each format, then NULL. The strings are static. */
const char *dhm_diff_format(size_t position);

/* The caller finishes the output. An unknown format fails with DHM_ERROR_ARGUMENT. */
dhm_status dhm_diff_print(const dhm_diff *diff, const dhm_diff_print_options *options,
                          dhm_output *output, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
