/* Vela, the compiler for Arm's Ethos-U, estimates the cycles of each layer that it schedules.
 *
 * A layer is named after the last tensor that it writes, which is often a later op's, so names are
 * never used. The way from a layer to its source leads through three files:
 *
 *     out_debug.xml   perf row ► source row ► its ext_key, the position of a TOSA operator
 *     out.tosa        that operator ► its location, or its entry in debug.json ► its origin
 *     the record      the nodes of that origin ► their handle ► the delegate call that has it
 *
 * database.c reads the first, tosa.c the second, join.c takes the last step, and estimates.c makes
 * the events. */
#ifndef DHI_ETHOS_U_VELA_H
#define DHI_ETHOS_U_VELA_H

#include "correlate/backend.h"

#define DHI_VELA "Vela"
#define DHI_VELA_ORIGIN "exported:" /* then "<name>@<graph id>", as a record's nodes have it */

/* TOSA's numbers for the operators that matter here, from version 1.0 on. */
enum {
    DHI_TOSA_CONV2D = 3,
    DHI_TOSA_DEPTHWISE_CONV2D = 5,
    DHI_TOSA_MATMUL = 7,
    DHI_TOSA_MAX_POOL2D = 8,
    DHI_TOSA_CLAMP = 11,
    DHI_TOSA_ADD = 15,
    DHI_TOSA_MUL = 28,
    DHI_TOSA_SUB = 30,
    DHI_TOSA_TABLE = 31,
    DHI_TOSA_RESHAPE = 57,
    DHI_TOSA_TRANSPOSE = 61,
    DHI_TOSA_RESCALE = 66
};

typedef struct dhi_tosa_op {
    uint32_t code;
    size_t feeder;      /* the operator that makes its first input, or DHI_NOWHERE */
    const char *table;  /* the name of a TABLE's constant; otherwise NULL */
    const char *origin; /* may be NULL */

    /* dhi_vela_join writes these. */
    dhm_match match;
    dhm_handle handle;     /* of its source op, or of the one that it serves; or DHM_NO_HANDLE */
    dhm_handle activation; /* of a ReLU that became its output range, or DHM_NO_HANDLE */
} dhi_tosa_op;

/* A TOSA operator, as Vela lists it. */
typedef struct dhi_vela_source {
    const char *type;
    size_t op; /* its position among the operators, or DHI_NOWHERE */
} dhi_vela_source;

typedef struct dhi_vela_layer {
    const char *name, *type;
    uint64_t id, source_id, cycles;
    size_t source; /* in `sources`, or DHI_NOWHERE */
    size_t leader; /* the layer whose cycles cover this one, or DHI_NOWHERE */
    size_t next;   /* from a leader on, the next layer that it covers, or DHI_NOWHERE */
} dhi_vela_layer;

/* All that is known of one compiled partition. Start from all zero. */
typedef struct dhi_vela_partition {
    const char *network; /* the stem of the file that Vela compiled; may be NULL */
    DHI_VEC(dhi_vela_layer) layers;
    DHI_VEC(dhi_vela_source) sources;
    DHI_VEC(dhi_tosa_op) ops;
    dhi_table ops_by_output;  /* name -> 1 + position */
    const dhm_method *method; /* these two are NULL until dhi_vela_join finds them */
    const dhm_instruction *call;
    bool has_known_origin; /* the map has a node of some operator's origin */
    dhi_arena arena;
} dhi_vela_partition;

dhm_status dhi_vela_read_database(const dhi_input *input, dhi_vela_partition *partition,
                                  dhm_error *error);

/* Lists the operators, with the origins that their locations give. */
dhm_status dhi_vela_read_tosa(const dhi_input *input, dhi_vela_partition *partition,
                              dhm_error *error);

/* Gives the operators their origins from debug.json, or lists them where there are none yet. */
dhm_status dhi_vela_read_origins(const dhi_input *input, dhi_vela_partition *partition,
                                 dhm_error *error);

/* Finds the partition's method and call in the map, and each operator's source. */
dhm_status dhi_vela_join(dhi_vela_partition *partition, const dhm_map *map, dhm_error *error);

void dhi_vela_free(dhi_vela_partition *partition);

/* Adds a layer's cycles at `*end`, and moves that past them. Returns the layer's own site, or NULL
 * once the cursor has stopped. */
dhi_site *dhi_vela_add_estimate(dhi_trace *trace, dhi_cursor *cursor, uint32_t run, dhi_str name,
                                dhi_str type, uint64_t cycles, uint64_t *end);

static inline bool dhi_is_ethos_u_call(const dhm_instruction *call) {
    return dhi_same(call->backend, "EthosUBackend");
}

static inline bool dhi_has_vela_origin(const dhm_node *node) {
    return dhi_str_starts(dhi_str_of(node->info.origin), DHI_VELA_ORIGIN);
}

#endif
