/* Holds a call that a program has, or that a trace shows, against the map's instruction there.
 *
 * Build a fitter once for a method, ask dhi_fit_call about each call, and add up the answers with
 * dhi_weigh_fit. This goes by kinds and names alone, which is all that a trace gives. A program
 * also has shapes and edges, which flow/match.h uses. */
#ifndef DHI_IMPORT_CALL_CHECK_H
#define DHI_IMPORT_CALL_CHECK_H

#include "import/evidence.h"
#include "map/index.h"
#include "map/op_names.h"

typedef struct dhi_call {
    uint32_t index;
    dhm_instruction_kind kind;
    const char *kernel;  /* NULL where unknown */
    const char *backend; /* NULL where unknown */
} dhi_call;

/* A method, with what fitting needs of it worked out once. */
typedef struct dhi_fitter {
    const dhi_index *index;
    bool *is_listed;    /* by node number: some instruction has the node's handle */
    dhi_table unlisted; /* the ops that may run at an instruction that the map leaves out */
} dhi_fitter;

/* Free the fitter even after a failure. */
dhm_status dhi_fitter_build(dhi_fitter *fitter, const dhi_index *index, dhm_error *error);
void dhi_fitter_free(dhi_fitter *fitter);

typedef enum dhi_fitness {
    DHI_FIT_AGREES,
    DHI_FIT_ALLOWED,     /* it says nothing either way */
    DHI_FIT_CONTRADICTS, /* a late pass may have changed the op */
    DHI_FIT_IMPOSSIBLE   /* the map was made with another program */
} dhi_fitness;

/* Where the call does not fit, `why` says how, as "instruction 3 is …, but the map has …". */
dhi_fitness dhi_fit_call(const dhi_fitter *fitter, const dhi_call *call, char why[DHI_WHY_SIZE]);

/* Whether an instruction's own kernel contradicts its own nodes, and in `why` how. */
bool dhi_runs_other_op(const dhi_index *index, const dhm_instruction *call, char why[DHI_WHY_SIZE]);

void dhi_weigh_fit(dhi_evidence *evidence, dhi_fitness fit, const char *why);

/* The last trait of a step that lost its stated handle to a contradiction. A sidecar keeps it. */
#define DHI_CONTRADICTED_TRAIT "contradicted"

static inline bool dhi_step_is_contradicted(const dhm_step *step) {
    return step->trait_count &&
           dhi_same(step->traits[step->trait_count - 1], DHI_CONTRADICTED_TRAIT);
}

/* Clues rule out many methods at once, by a kernel's name alone. A clue is a name that a method
 * allows at an instruction, such as "sin" at 3. */

/* The kernel's name as clues spell it. It is empty where the kernel is NULL, or of a kind that late
 * passes insert or rename freely, since such a kernel rules out no method. */
dhi_str dhi_telling_name(const char *kernel);

/* Visits each clue of the method. A kernel with a telling name contradicts the method unless a clue
 * allows it, and a clue with an empty name allows any. Returns false where the visitor did, which
 * stops the visit. */
#define DHI_ANY_INSTRUCTION UINT32_MAX
typedef bool dhi_clue_visitor(void *context, uint32_t instruction, dhi_str name);
bool dhi_fitter_clues(const dhi_fitter *fitter, dhi_clue_visitor *visit, void *context);

#endif
