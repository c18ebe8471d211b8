/* A profile: the events of one or more traces, each attributed to source ops through a map.
 * Part of libdhmap-profile. See error.h for errors and threads. A call that reads, views or renders
 * a large profile may start threads, which end before it returns; callbacks run on the caller's. */
#ifndef DHMAP_PROFILE_H
#define DHMAP_PROFILE_H

#include <dhmap/import.h>
#include <dhmap/map.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dhm_match {
    DHM_MATCH_EXACT = 0,     /* the map names this instruction, identifier or node */
    DHM_MATCH_INFERRED = 1,  /* order, types or graph edges leave one possibility */
    DHM_MATCH_PARTITION = 2, /* known only to belong to this delegate call */
    DHM_MATCH_OVERHEAD = 3,  /* known to have no source op */
    DHM_MATCH_UNKNOWN = 4
} dhm_match;
#define DHM_MATCH_COUNT 5

typedef enum dhm_unit {
    DHM_UNIT_NS = 0,
    DHM_UNIT_CYCLES = 1,
    DHM_UNIT_TICKS = 2, /* of a clock whose rate nobody stated */
    DHM_UNIT_BYTES = 3, /* this and the next are for counters only */
    DHM_UNIT_COUNT = 4
} dhm_unit;

typedef enum dhm_event_kind {
    DHM_EVENT_SPAN = 0,      /* a start and a duration */
    DHM_EVENT_DURATION = 1,  /* a duration whose start means nothing */
    DHM_EVENT_AGGREGATE = 2, /* the sum of `weight` occurrences, which has no percentiles */
    DHM_EVENT_SUMMARY = 3,   /* restates time that other events hold, so it is never added */
    DHM_EVENT_COUNTER = 4    /* not time */
} dhm_event_kind;

/* The words that reports use, such as "exact", "ns" and "span". The strings are static. */
const char *dhm_match_name(dhm_match match);
const char *dhm_unit_name(dhm_unit unit);
const char *dhm_event_kind_name(dhm_event_kind kind);

/* Says what a trace's times count, where its format does not. */
typedef struct dhm_clock_option {
    const char *backend; /* only this backend's own events; NULL for the whole trace */
    const char *unit;    /* "ns", "us", "ms", "s", "cycles" or "ticks"; may be NULL */
    double hz;           /* turns cycles or ticks into time; 0 where unknown */
} dhm_clock_option;

/* Everything but `size` may be left zero. */
typedef struct dhm_profile_options {
    size_t size;        /* sizeof(dhm_profile_options) */
    const dhm_map *map; /* must outlive the profile, unchanged */
    const char *method; /* settles a tie, and leaves out the runs of other methods */
    size_t skip;        /* warm-up runs to drop, of each method in each trace */
    bool force;         /* attribute even where the trace contradicts the map */
    bool has_instruction;
    uint32_t instruction; /* the delegate call of events that name no instruction */
    const char *format;   /* one of dhm_trace_format's names; NULL goes by content */
    const dhm_clock_option *clocks;
    size_t clock_count;
    const char *id_argument; /* Chrome traces: the argument that holds the identifier */
    const char *id_column;   /* CSV: columns by their header */
    const char *duration_column;
    const char *start_column;
    const char *end_column;
    char separator;    /* CSV: between cells */
    char decimal_mark; /* CSV: '.' or ',' */
    /* Called now and then while a large file is read. */
    void (*progress)(void *context, const char *file, uint64_t done, uint64_t total);
    void *progress_context;
    /* Each is "RANGES" or "NAME=RANGES", and keeps the runs at those places of each trace, from 0:
     * "0", "1:", "2:10" (which leaves out 10) or "0,5". A NAME that is a method says whose runs
     * they are. Any other labels a phase, which is reported apart. With none, every run is kept. */
    const char *const *runs;
    size_t run_count;
    bool keeps_cut_runs; /* keep a run that the profiler cut off, which would lower every mean */
    /* Files and folders whose frames are not the model's source. A relative one, such as
     * "transformers", may stand anywhere in a frame's path. */
    const char *const *hidden;
    size_t hidden_count;
    /* Each is "NAME=VALUE", the value of a symbolic size, or "PHASE:NAME=VALUE" for one method or
     * phase. What depends on a size that has none is left unknown. */
    const char *const *dims;
    size_t dim_count;
    /* For dhm_profile_read, in place of `map`: opens this one, while it reads a large dump or else
     * first. It stores the map in `*opened`, and the caller frees that even after a failure. */
    const dhm_open_options *open;
    dhm_map **opened;
} dhm_profile_options;

#define DHM_PROFILE(...)                                                                           \
    (&(const dhm_profile_options){.size = sizeof(dhm_profile_options), __VA_ARGS__})

typedef struct dhm_profile dhm_profile;

/* Reads the traces ("-" is standard input) into one profile, which the caller frees. `options` may
 * be NULL. Fails with DHM_ERROR_MISMATCH where the map is another model's, DHM_ERROR_AMBIGUOUS
 * where several methods fit a run, DHM_ERROR_ARGUMENT where `runs` chooses none, or DHM_ERROR_IO,
 * _UNRECOGNISED, _MALFORMED, _VERSION or _LIMIT.
 */
dhm_status dhm_profile_read(const char *const *paths, size_t path_count,
                            const dhm_profile_options *options, dhm_profile **profile,
                            dhm_error *error);

/* The same, for one trace in memory. `name` stands for the file in errors. */
dhm_status dhm_profile_parse(const void *bytes, size_t size, const char *name,
                             const dhm_profile_options *options, dhm_profile **profile,
                             dhm_error *error);

void dhm_profile_free(dhm_profile *profile);

/* The name of each trace format that is read, then NULL. `title` may be NULL. */
const char *dhm_trace_format(size_t position, const char **title);

/* The profile owns all that the accessors below return. Each yields NULL or false past the end.
 * Only the library makes these structs, so that later releases can append fields. */

const char *dhm_profile_warning(const dhm_profile *profile, size_t position);

/* Advice that casts no doubt on the result, such as which file would add to it. */
const char *dhm_profile_note(const dhm_profile *profile, size_t position);

/* A method that ran, and how often. The name is "unknown" where nothing tells it. A method comes
 * once for each phase that it ran in. */
const char *dhm_profile_method(const dhm_profile *profile, size_t position, size_t *runs);

/* The phase of the method at that position, or NULL where its runs were given none. */
const char *dhm_profile_phase(const dhm_profile *profile, size_t position);

/* Times summed over all runs, loading apart. */
typedef struct dhm_totals {
    dhm_unit unit;
    uint64_t wall;  /* elapsed: each run's own span, or else the union of its spans */
    uint64_t total; /* of every event's self time; it exceeds `wall` where tracks work at once */
    uint64_t accounted[DHM_MATCH_COUNT];
} dhm_totals;

/* Position 0 is the profile's main unit and always exists. The rest are the units that cannot be
 * converted to it. */
const dhm_totals *dhm_profile_totals(const dhm_profile *profile, size_t position);

/* What the events of one site, or those of one row of a view, are attributed to. */
typedef struct dhm_attribution {
    const char *name;
    const char *method;  /* NULL where unknown, as are the other pointers */
    int64_t instruction; /* -1 where there is none */
    const char *backend;
    const char *track; /* the thread or device */
    dhm_match match;
    dhm_event_kind kind;
    dhm_unit unit;
    bool estimate;             /* the producer modelled the time and did not measure it */
    const dhm_handle *handles; /* sorted; for a delegate call, those of its whole partition */
    size_t handle_count;
    const dhm_node *const *nodes; /* in graph order */
    size_t node_count;
    const dhm_handle *serves; /* for overhead, the ops that it was inserted for */
    size_t serves_count;
    const char *op;     /* the source ops in a few words, such as "aten.conv2d + aten.relu" */
    const char *module; /* the deepest that holds them all; "" is the model itself */
    const dhm_frame *frame;
    const char *source; /* the frame as "model.py:15" */
    const char *phase;  /* the name that the options gave its runs, or NULL */
    const char *label;  /* a readable form of a `name` that is not; otherwise NULL */
} dhm_attribution;

/* One event. The caller sets `size`; the library fills as much of the rest as fits. */
typedef struct dhm_event {
    size_t size; /* sizeof(dhm_event) */
    const dhm_attribution *site;
    int64_t run;    /* from 0 within its method; -1 while loading */
    int64_t parent; /* the position of the event that holds it, or -1 */
    uint64_t start; /* in the site's unit, like the next two */
    uint64_t duration;
    uint64_t self;
    uint32_t weight; /* how many occurrences it stands for */
    const void *metadata;
    size_t metadata_size;
} dhm_event;

/* Events are in order of their run, and then as the trace has them. */
size_t dhm_profile_event_count(const dhm_profile *profile);
bool dhm_profile_event(const dhm_profile *profile, size_t position, dhm_event *event);

#ifdef __cplusplus
}
#endif
#endif
