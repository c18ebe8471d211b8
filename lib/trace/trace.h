/* Raw events, as readers emit them and correlation refines them.
 *
 * A reader adds runs, interns a site for each distinct kind of event, and appends events. Nothing
 * is allocated for an event but its place in one array. Sites and runs are named by position,
 * because their arrays move as they grow. */
#ifndef DHI_TRACE_TRACE_H
#define DHI_TRACE_TRACE_H

#include "base/bounds.h"
#include "base/cursor.h"
#include "base/table.h"
#include "base/vec.h"

#include <dhmap/profile.h>
#include <dhmap/value.h>

/* No instruction, ordinal, site, run or parent. */
#define DHI_NONE UINT32_MAX

/* The units that count time come first in dhm_unit. */
enum { DHI_TIME_UNITS = DHM_UNIT_TICKS + 1 };

typedef struct dhi_clock {
    const char *name;    /* for messages and tracks; clocks that differ in it are never compared */
    dhm_unit unit;       /* of the raw numbers */
    double hz;           /* raw numbers a second, where the unit is not ns; 0 where unknown */
    bool assumed;        /* the format does not state the unit, so the user's option replaces it */
    uint64_t resolution; /* by how much rounding may let a child outlast its parent */
} dhi_clock;

/* What an event is to its runtime. */
typedef enum dhi_role {
    DHI_ROLE_WORK, /* a kernel, an operator of a backend, or a phase */
    DHI_ROLE_RUN,  /* spans a whole run; its self time is overhead */
    DHI_ROLE_KERNEL_CALL,
    DHI_ROLE_DELEGATE_CALL,
    DHI_ROLE_JUMP,
    DHI_ROLE_MOVE,
    DHI_ROLE_FREE
} dhi_role;

/* All that tells one site from another. Start from dhi_site_named or dhi_site_numbered. */
typedef struct dhi_site_key {
    dhi_str name; /* unused for an integer identifier */
    int64_t number;
    dhm_id_kind id_kind; /* DHM_ID_NONE for an event that has a name but no identifier */
    uint32_t instruction;
    uint32_t ordinal; /* its place in the run, where work is told apart by order alone */
    uint32_t track;   /* from dhi_trace_track, or DHI_NONE */
    uint32_t clock;   /* from dhi_trace_clock */
} dhi_site_key;

/* One kind of event. All its events share what is found out about it, so that is done only once.
 * Its strings live in the trace's arena (see dhi_trace_keep) or in the map, or are static. */
typedef struct dhi_site {
    /* dhi_trace_site writes these. */
    dhi_site_key key;
    uint32_t successor; /* the site that last came next: nearly always right, and saves a hash */

    /* The reader writes these, when the site is new. */
    dhi_role role;
    const char *handler; /* the dhi_backend that attributes it, where no instruction names one */
    const void *detail;  /* the reader's own facts, for its backend */
    const char *kernel;  /* the operator that it runs, such as "add.out"; the map may supply it */
    bool waits;          /* it does no work while another track does, as a run's own span */
    uint32_t named_call; /* 1 + the delegate call whose entry it is, where the key has none; or 0 */
    bool is_frame;       /* it marks a stretch of the user's code, and may outlast a run */

    /* The reader may write these, and the backend may change them. */
    const char *type;     /* what it counts as by type while unmatched; NULL for its name */
    const char *lookup;   /* the identifier or node name to look up, where its name is not that */
    uint32_t parent_site; /* nests under the event of this site in its call, whatever the times */
    bool untyped;         /* the format cannot tell 3 from "3" */

    /* The backend writes these. The correlator decides the sites that it leaves. */
    bool decided;      /* `what.match` is final; see dhi_site_decide */
    uint32_t clock;    /* the key's, unless the backend moves the site to another */
    bool is_on_host;   /* it runs on the runtime's own kernels, though it names a backend */
    bool keeps_dtypes; /* its backend computes in the graph's own data types */
    const dhm_value *logged_input, *logged_output; /* the first of each, if alike in every run */

    /* The correlator writes these. In `what`, the reader and the backend may first set `backend`,
     * `kind` and `estimate`. */
    uint32_t method;       /* in the profile's methods, DHI_LOADING, or DHI_NONE with no events */
    bool names_step;       /* its name is a step's name or type, whether or not that settled it */
    const char *stated_op; /* what its entry says that it is, or NULL */
    dhm_attribution what;
    const char *dtype; /* what it computed in, or NULL; the backend may first set this too */
    uint64_t count, total, self;
} dhi_site;

/* The `method` of a site or run that belongs to loading, and so to no method. */
#define DHI_LOADING (UINT32_MAX - 1)

typedef struct dhi_event {
    uint64_t start, duration, self;
    uint32_t site, run;
    uint32_t parent; /* an event of the same run, or DHI_NONE */
    uint32_t extra;  /* in the trace's extras, or DHI_NONE */
} dhi_event;

typedef struct dhi_extra {
    size_t metadata_at;
    uint32_t metadata_size;
    uint32_t weight;
} dhi_extra;

/* How a run's events find their parents. */
typedef enum dhi_nesting {
    DHI_NEST_BY_TIME, /* spans of one track and clock that contain each other */
    DHI_NEST_BY_END,  /* events come as they end, and calls hold their instruction's events */
    DHI_NEST_GIVEN    /* the reader has set each `parent` */
} dhi_nesting;

typedef struct dhi_run {
    dhi_nesting nesting;
    bool loading;
    bool unfinished;  /* it may have stopped early, so an absent instruction proves nothing */
    bool is_of_calls; /* it holds some delegate calls' events, and other files may hold the rest */
    uint32_t resolution;     /* as a clock's, where its file alone is rounded more coarsely */
    const char *method_name; /* where the trace states it */

    uint32_t source;     /* the file that it came from */
    uint32_t method;     /* in the profile's methods, or DHI_LOADING; DHI_NONE drops the run */
    uint32_t number;     /* from 0 within its method */
    uint32_t place;      /* from 0 within its file, as the user counts runs */
    size_t first, count; /* its events, once reading is over */
    uint32_t pattern;    /* shared by runs whose events have the same sites, or 0 */
    bool has_unit[DHI_TIME_UNITS];
    uint64_t wall[DHI_TIME_UNITS];
} dhi_run;

/* Most runs repeat the one before, so what follows from their sites alone is worked out once.
 * `earlier` may be NULL. */
static inline bool dhi_run_repeats(const dhi_run *run, const dhi_run *earlier) {
    return earlier && run->pattern && run->pattern == earlier->pattern &&
           run->method == earlier->method;
}

/* A track that stands for one thread of each file. */
typedef struct dhi_thread {
    uint32_t track;
    size_t source_count;    /* how many files had been opened when it was last given to a thread */
    const dhi_slot *holder; /* that thread's label */
} dhi_thread;

typedef DHI_VEC(const char *) dhi_remarks;

typedef struct dhi_trace {
    DHI_VEC(dhi_event) events;
    DHI_VEC(dhi_site) sites;
    DHI_VEC(dhi_run) runs;
    DHI_VEC(dhi_clock) clocks;
    DHI_VEC(dhi_extra) extras;
    DHI_VEC(char) metadata;
    DHI_VEC(const char *) tracks;
    DHI_VEC(const char *) sources; /* the files' names; the last is being read */
    dhi_remarks warnings, notes;
    /* A reader may set these three. */
    const char *graph_file; /* the kind of file that names its source ops, for a note */
    bool has_program;       /* a compiled program adds to what that file says */
    /* Has the last word on the sites' clocks, once all is known of the sites but their time. */
    dhm_status (*review_clocks)(struct dhi_trace *trace, dhm_error *error);
    dhm_profile_options options; /* but for `map`, valid only while the profile is being made */
    dhm_map *own_map; /* the graph that the traces describe, for where the user gives none */
    dhi_arena arena;

    dhi_table sites_by_key, tracks_by_name, warned;
    DHI_VEC(dhi_thread) threads;
    dhi_table threads_by_label; /* -> 1 + its position in `threads` */
    size_t threads_taken;       /* the current file has all those before this */
    DHI_VEC(char) scratch;
    uint32_t last_site;
    size_t released; /* how far dhi_trace_progress has come in the current file */
} dhi_trace;

static inline dhi_site_key dhi_site_named(dhi_str name, dhm_id_kind id_kind, uint32_t clock) {
    return (dhi_site_key){name, 0, id_kind, DHI_NONE, DHI_NONE, DHI_NONE, clock};
}

static inline dhi_site_key dhi_site_numbered(int64_t number, uint32_t clock) {
    return (dhi_site_key){{NULL, 0}, number, DHM_ID_INTEGER, DHI_NONE, DHI_NONE, DHI_NONE, clock};
}

/* What the two inline functions below do where their quick way fails. */
uint32_t dhi_trace_intern_site(dhi_trace *trace, const dhi_site_key *key, bool *added);
bool dhi_trace_make_room(dhi_trace *trace, dhi_cursor *cursor, bool has_owner);

static inline bool dhi_same_key(const dhi_site_key *a, const dhi_site_key *b) {
    return a->instruction == b->instruction && a->id_kind == b->id_kind && a->number == b->number &&
           a->ordinal == b->ordinal && a->track == b->track && a->clock == b->clock &&
           dhi_str_equal(a->name, b->name);
}

/* Each of these four finds or adds, and returns a position, or DHI_NONE when out of memory. */
uint32_t dhi_trace_clock(dhi_trace *trace, dhi_clock clock);
uint32_t dhi_trace_track(dhi_trace *trace, dhi_str name);
uint32_t dhi_trace_add_run(dhi_trace *trace, dhi_run run);
static inline uint32_t dhi_trace_site(dhi_trace *trace, const dhi_site_key *key, bool *added) {
    uint32_t last = trace->last_site;
    uint32_t site = last < trace->sites.count ? trace->sites.items[last].successor : DHI_NONE;
    *added = false;
    if (site == DHI_NONE || !dhi_same_key(&trace->sites.items[site].key, key))
        return dhi_trace_intern_site(trace, key, added);
    return trace->last_site = site;
}

/* The track of a thread, whose label holds numbers that another process would not share. It joins
 * an earlier file's thread of the same label, or else the first that this file has not taken, so
 * that separate runs of one program have the same sites. DHI_NONE when out of memory. */
uint32_t dhi_trace_thread(dhi_trace *trace, dhi_str label);

/* A hint that about so many more events will come, which saves moving them as they grow. */
void dhi_trace_expect(dhi_trace *trace, size_t events);

/* Appends an event with no parent. Runs may interleave. The pointer holds until the next event is
 * added. A `site` or `run` of DHI_NONE counts as no memory; on failure the cursor stops. */
static inline dhi_event *dhi_trace_add_event(dhi_trace *trace, dhi_cursor *cursor, uint32_t run,
                                             uint32_t site, uint64_t start, uint64_t duration) {
    bool has_owner = run != DHI_NONE && site != DHI_NONE;
    bool fits = dhi_vec_has_room(&trace->events, 1) && trace->events.count < DHI_MAX_EVENTS;
    if (!(has_owner && fits && cursor->status == DHM_OK) &&
        !dhi_trace_make_room(trace, cursor, has_owner))
        return NULL;
    dhi_event *event = &trace->events.items[trace->events.count++];
    *event = (dhi_event){start, duration, 0, site, run, DHI_NONE, DHI_NONE};
    trace->runs.items[run].count++;
    return event;
}

/* Makes the event stand for `weight` occurrences that took its duration in all, and keeps a copy
 * of its metadata. On failure the cursor stops. */
void dhi_trace_annotate(dhi_trace *trace, dhi_cursor *cursor, dhi_event *event, uint32_t weight,
                        dhi_str metadata);

static inline uint32_t dhi_event_weight(const dhi_trace *trace, const dhi_event *event) {
    return event->extra == DHI_NONE ? 1 : trace->extras.items[event->extra].weight;
}

static inline uint64_t dhi_resolution(const dhi_trace *trace, const dhi_run *run, uint32_t clock) {
    uint64_t own = trace->clocks.items[clock].resolution;
    return run->resolution > own ? run->resolution : own;
}

/* For a pass over the events, which outgrow the processor's cache. */
static inline void dhi_prefetch_later_event(const dhi_trace *trace, size_t position) {
    enum { AHEAD = 256 };
    if (position + AHEAD < trace->events.count)
        DHI_PREFETCH(&trace->events.items[position + AHEAD]);
}

dhi_str dhi_event_metadata(const dhi_trace *trace, const dhi_event *event);

/* A copy that lives as long as the profile, or NULL when out of memory. */
const char *dhi_trace_keep(dhi_trace *trace, dhi_str text);

/* Adds a warning, which casts doubt on the result, or a note, which does not; unless the same words
 * are there already. */
dhm_status dhi_trace_warn(dhi_trace *trace, dhm_error *error, const char *format, ...)
    DHI_PRINTF(3, 4);
dhm_status dhi_trace_note(dhi_trace *trace, dhm_error *error, const char *format, ...)
    DHI_PRINTF(3, 4);

/* Warns unless the cursor has stopped. A failure stops it. */
void dhi_warn_while_reading(dhi_trace *trace, dhi_cursor *cursor, const char *format, ...)
    DHI_PRINTF(3, 4);

/* Call it often in a large file, with the number of bytes read from its start. It tells the user
 * and lets go of those pages. */
void dhi_trace_progress(dhi_trace *trace, const dhi_input *input, size_t done);

/* Puts each run's events together, in the order of the runs, and sets `first`, `count` and
 * `pattern`. */
dhm_status dhi_trace_group_runs(dhi_trace *trace, dhm_error *error);

void dhi_trace_free(dhi_trace *trace);

/* Whether events of this kind hold time that adds up. */
static inline bool dhi_is_timed(dhm_event_kind kind) {
    return kind != DHM_EVENT_SUMMARY && kind != DHM_EVENT_COUNTER;
}

#endif
