/* What a backend with rules of its own provides, and what it may call.
 *
 * The correlator gathers the sites of each delegate call into a partition, and hands it to the
 * dhi_backend that has the call's name. That decides the sites whose source it can tell, with
 * dhi_site_decide, and leaves the rest. A runtime lists its backends in its dhi_runtime. A backend
 * that only has entries or steps needs none of this. */
#ifndef DHI_BACKEND_H
#define DHI_BACKEND_H

#include "correlate/profile.h"

typedef struct dhi_sites {
    dhi_site *const *items;
    size_t count;
} dhi_sites;

/* The sites of one instruction of one method; or, where a reader named their handler and no
 * instruction, all of that handler's sites in the method. */
typedef struct dhi_partition {
    dhm_profile *profile;
    dhi_trace *trace;
    const char *method_name;            /* for messages; never NULL */
    const dhi_index *index;             /* NULL with no map */
    const dhm_instruction *instruction; /* NULL where the map lacks it, or there is none */
    dhi_site *call;                     /* the delegate call's own site, or NULL */
    dhi_sites sites;                    /* the others, in order of first appearance */
    struct dhi_grouping *grouping;
    size_t number;
} dhi_partition;

typedef enum dhi_verdict { DHI_CANNOT_TELL, DHI_FITS, DHI_DOES_NOT_FIT } dhi_verdict;

typedef struct dhi_backend {
    const char *name; /* as instructions, or sites' `handler`, spell it */

    /* Optional. Whether the site is surely this backend's, for a call that no map describes. */
    bool (*recognises)(const dhi_site *site);

    /* Sets each site's kind, clock, parent and type, and decides those whose source it knows. Sites
     * that stay undecided are looked up in the entries, and are otherwise `partition`, or `unknown`
     * where they belong to no delegate call. It must add no site and no event. */
    dhm_status (*attribute)(dhi_partition *partition, dhm_error *error);

    /* Optional. Whether `sites`, one run's in order of first appearance, can come from this
     * instruction. It chooses among methods that are otherwise alike, and must change no site. */
    dhm_status (*judge)(const dhi_index *index, const dhm_instruction *instruction, dhi_sites sites,
                        dhi_verdict *verdict, dhm_error *error);
    /* It serves only the sites whose `handler` names it, and may rely on their `detail`. A call
     * that a map gives the same name is matched as any unknown backend's. */
    bool handler_only;

    /* Optional. Adds what the same sites say for or against the map's being this run's. */
    dhm_status (*weigh)(const dhi_index *index, const dhm_instruction *instruction, dhi_sites sites,
                        dhi_evidence *evidence, dhm_error *error);

    bool needs_steps;       /* its events have a source only through the program's steps */
    const char *graph_file; /* for a handler: the kind of file that names its source ops */
} dhi_backend;

/* NULL where no runtime has rules for a backend of that name. */
const dhi_backend *dhi_backend_named(const char *name);

/* The backend that surely logged one of these sites of an instruction, or NULL. */
const dhi_backend *dhi_backend_recognising(dhi_sites sites);

/* The distinct orders in which the partition's sites occurred within one call, or within one run
 * where it has no call event. Usually there is one. Valid while the backend is attributing. */
dhm_status dhi_partition_sequences(dhi_partition *partition, const dhi_sites **sequences,
                                   size_t *count, dhm_error *error);

/* Decides the site's match. `handles`, in any order, are copied: for overhead, as the ops that it
 * serves. A backend may also set `what.nodes`, from the trace's arena, to some of their nodes. */
dhm_status dhi_site_decide(dhi_trace *trace, dhi_site *site, dhm_match match,
                           const dhm_handle *handles, size_t count, dhm_error *error);

/* Decides the site by the instruction's entry for `id`, where there is one: exact, or overhead for
 * an entry with no handles. */
dhm_status dhi_site_match_entry(dhi_trace *trace, dhi_site *site,
                                const dhm_instruction *instruction, dhm_id id, dhm_error *error);

/* What the site is looked up by. */
dhm_id dhi_site_id(const dhi_site *site);

static inline uint32_t dhi_site_number(const dhi_trace *trace, const dhi_site *site) {
    return (uint32_t)(site - trace->sites.items);
}

#endif
