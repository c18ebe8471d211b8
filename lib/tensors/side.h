/* One side of a comparison: for each method, the results of its source ops and their tensors.
 *
 * A reader fills it from a safetensors file (safetensors.h) or from a runtime's log. A result may
 * have no tensor: it then still shows how the observed ones are connected. */
#ifndef DHI_TENSORS_SIDE_H
#define DHI_TENSORS_SIDE_H

#include "tensors/tensor.h"

#include <dhmap/accuracy.h>

#define DHI_NO_RESULT SIZE_MAX

typedef DHI_VEC(size_t) dhi_positions;

/* One output of a source op, or one of the method's inputs. */
typedef struct dhi_result {
    const char *key, *module;
    const char *op;   /* "aten.relu"; NULL for an input, and where the key does not say */
    const char *name; /* "relu"; NULL likewise */
    size_t output;
    /* How many outputs of its op are known, where their order in the graph is all that numbers
     * them. Otherwise 0. */
    size_t guessed_among;
    bool is_input, is_returned;
    const dhm_frame *frame;     /* may be NULL */
    const dhm_value *described; /* may be NULL */
    dhi_positions producers;    /* earlier results */
    DHI_VEC(const dhi_tensor *) runs;
} dhi_result;

typedef struct dhi_results {
    const char *method; /* may be NULL */
    DHI_VEC(dhi_result) list;
    dhi_table by_key;
    size_t run_count;
    bool has_edges; /* it lists every op, in source order and with its producers */
} dhi_results;

struct dhm_tensors {
    dhi_arena arena;
    dhi_input file, buffer;
    const dhm_map *map; /* may be NULL */
    dhm_map *own_map;
    const char *method; /* the one that the user named, or NULL */
    bool force;
    DHI_VEC(const char *) paths;
    DHI_VEC(dhi_results *) methods;
    dhm_precision precision;
    bool is_replayed;            /* each op was given the other side's values */
    const char *replayed_digest; /* of those values, or NULL */
    DHI_VEC(const char *) warnings;
};

/* A runtime's record of the tensors of its runs, which lie in a buffer beside it. */
typedef struct dhi_tensor_log {
    bool (*recognises)(const dhi_input *input);
    /* Reads `file`. The map is NULL, and the buffer has no name, where none was found. */
    dhm_status (*read)(dhm_tensors *side, dhm_error *error);
} dhi_tensor_log;

/* NULL when out of memory. */
dhi_results *dhi_side_add_method(dhm_tensors *side, const char *method);

dhm_status dhi_side_warn(dhm_tensors *side, dhm_error *error, const char *format, ...)
    DHI_PRINTF(3, 4);

void dhi_side_note_precision(dhm_tensors *side, dhm_precision precision);
void dhi_side_note_dtype(dhm_tensors *side, const char *dtype);

/* Tells one run of a program from another, by the start of each of its results. */
enum { DHI_DIGEST_SIZE = 17 };
const char *dhi_results_digest(const dhi_results *results, char text[DHI_DIGEST_SIZE]);

size_t dhi_results_find(const dhi_results *results, const char *key);

/* Finds the result, or appends one with all that its key says. */
dhm_status dhi_results_obtain(dhm_tensors *side, dhi_results *results, dhi_str key,
                              size_t *position, dhm_error *error);

/* Keeps a copy of the tensor, unless the result has one whose bytes are there. */
dhm_status dhi_result_observe(dhm_tensors *side, dhi_result *result, size_t run, dhi_tensor tensor,
                              dhm_error *error);

/* Whether the method returns it. With no graph, the last one is taken to be returned. */
static inline bool dhi_result_is_end(const dhi_results *results, size_t position) {
    const dhi_result *result = &results->list.items[position];
    return result->is_returned || (position + 1 == results->list.count && !result->described);
}

/* NULL where it was not observed in that run. */
static inline const dhi_tensor *dhi_result_tensor(const dhi_result *result, size_t run) {
    return run < result->runs.count ? result->runs.items[run] : NULL;
}

#endif
