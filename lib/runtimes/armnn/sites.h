/* The sites of Arm NN's events, which both its readers make and its backend attributes.
 *
 * A reader calls dhi_armnn_start_run before each run, and dhi_armnn_next_site for each of its
 * events in order. What the label says is kept in the site's `detail` for the backend. */
#ifndef DHI_ARMNN_SITES_H
#define DHI_ARMNN_SITES_H

#include "trace/trace.h"

#define DHI_ARMNN_HANDLER "ArmNN"

typedef enum dhi_armnn_role {
    DHI_ARMNN_FRAMEWORK,
    DHI_ARMNN_COPY,     /* a workload that only moves a tensor between memories */
    DHI_ARMNN_WORKLOAD, /* runs one layer */
    DHI_ARMNN_PART      /* a kernel or phase of the workload that is its site's `parent_site` */
} dhi_armnn_role;

/* What a label such as "stem/conv_NeonConvolution2dWorkload_Execute" says. */
typedef struct dhi_armnn_label {
    dhi_armnn_role role;
    dhi_str layer;       /* the layer's name; empty before release 23.08 */
    dhi_str type;        /* "Convolution2d"; it keeps the prefix of a backend that is not known */
    const char *backend; /* "CpuAcc", or NULL */
} dhi_armnn_label;

dhi_armnn_label dhi_armnn_read_label(dhi_str label);

/* A site's `detail`. */
typedef struct dhi_armnn_site {
    dhi_armnn_role role;
    bool type_has_prefix;
    bool numbered; /* the workload has a GUID, as from release 21.08 */
} dhi_armnn_site;

typedef struct dhi_armnn_event {
    dhi_str label;
    dhi_str backend; /* where the file states it */
    const char *track;
    dhm_event_kind kind;
    bool is_inference;
    bool numbered;
    uint32_t workload; /* the site of the workload that holds it, or DHI_NONE */
} dhi_armnn_event;

/* Layers of one type have one label, so a site is the nth event of its label in a run. Set `trace`,
 * and free `seen`. */
typedef struct dhi_armnn_sites {
    dhi_trace *trace;
    dhi_table seen; /* label -> events so far in this run */
} dhi_armnn_sites;

static inline void dhi_armnn_start_run(dhi_armnn_sites *sites) {
    dhi_table_free(&sites->seen);
}

/* The site of the run's next event, or DHI_NONE when out of memory. */
uint32_t dhi_armnn_next_site(dhi_armnn_sites *sites, const dhi_armnn_event *event);

/* Reads a number as Arm NN prints it, with six decimals and in the C++ locale, and sets
 * `*localised` if that locale groups digits or has a decimal comma. */
bool dhi_armnn_read_number(dhi_str text, int shift, uint64_t *value, bool *localised);

dhm_status dhi_armnn_warn_of_locale(dhi_trace *trace, const dhi_cursor *cursor);

#endif
