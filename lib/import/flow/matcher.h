/* The state that the stages of match.h share. match.c runs the stages, which candidates.c,
 * regions.c, moves.c and lineage.c hold.
 *
 * A unit is one op of the flow with what is known of it, and its slots are the values that it reads
 * and writes. Roots and moves are explained in source.h. The stages return no status: a lack of
 * memory sets `failed`, after which dhi_matcher_spend ends every search. */
#ifndef DHI_FLOW_MATCHER_H
#define DHI_FLOW_MATCHER_H

#include "import/flow/match.h"
#include "import/flow/source.h"

/* Source values, sorted. All zero stands for any value. */
typedef struct dhi_value_set {
    const uint32_t *items;
    size_t count;
} dhi_value_set;

/* A root of the flow: a value, with all that moves make of it. */
typedef struct dhi_root {
    dhi_value_set may_be; /* the source roots that it may be */
    size_t witnesses;     /* how many ops, arguments and results have constrained that */
    bool is_disputed;     /* two of them could not both be right */
} dhi_root;

typedef struct dhi_source_nodes {
    const dhi_source_node *const *items;
    size_t count;
} dhi_source_nodes;

/* One reading of an op: the source nodes whose work it would do. */
typedef struct dhi_candidate {
    const dhi_source_node *core;
    dhi_source_nodes nodes;
    const uint32_t *roots; /* by slot: the source root that this makes it */
} dhi_candidate;

/* What the exporter said of an op. */
typedef enum dhi_claim {
    DHI_UNCLAIMED,     /* a kernel with no handle */
    DHI_CLAIMED_AS_IS, /* a kernel whose handle is on a node of its op */
    DHI_CLAIMED_OTHER, /* a kernel whose handle is on other ops only */
    DHI_IN_PARTITION,  /* a delegate's operator, which is some of its call's handles */
    DHI_WHOLE_CALL     /* a delegate call, which is all of its handles */
} dhi_claim;

typedef struct dhi_unit {
    const dhi_flow_op *op;
    const dhm_instruction *call; /* the map's; may be NULL where the op is unclaimed */
    dhi_claim claim;
    dhi_move move;
    /* The flow's values that it ties to the source: one operand of each root, then its results. */
    const uint32_t *slots;
    size_t operand_count, slot_count;
    dhi_candidate *candidates;
    size_t candidate_count;
    /* Where it has no candidates: the nodes that it is said to be, and after `stated_count` of
     * them, those that it may have swallowed. */
    dhi_source_nodes region;
    size_t stated_count;
    dhi_flow_verdict *verdict;
} dhi_unit;

typedef struct dhi_lineages dhi_lineages;

typedef struct dhi_matcher {
    const dhi_fitter *fitter;
    const dhi_flow *flow;
    dhi_source source;
    dhi_unit *units;   /* by op */
    uint32_t *root_of; /* by value of the flow; DHI_FLOW_NONE for a weight that was only moved */
    dhi_root *roots;   /* by value of the flow, for those that are their own root */
    dhi_lineages *lineages;
    const dhi_unit **visitors;  /* by node number: the last unit whose search came by */
    DHI_VEC(uint32_t) gathered; /* see dhi_gather */
    uint64_t budget;            /* steps left, so that no file makes the search endless */
    bool failed;                /* out of memory */
    dhi_arena *arena;
} dhi_matcher;

/* Sets are made by gathering values, in any order, and then taking them. What is taken is all zero
 * where none was gathered. */
void dhi_gather(dhi_matcher *matcher, uint32_t value);
dhi_value_set dhi_take_gathered(dhi_matcher *matcher);

static inline bool dhi_set_allows(dhi_value_set set, uint32_t value) {
    return !set.items || dhi_handles_contain(set.items, set.count, value);
}

/* All zero where `known` allows none of `other`. */
dhi_value_set dhi_set_intersect(dhi_matcher *matcher, dhi_value_set known, dhi_value_set other);

/* Zeroed memory from the matcher's arena. A failure is remembered. */
void *dhi_matcher_alloc(dhi_matcher *matcher, size_t count, size_t size);

/* False once the budget is used up, or memory has run out. */
bool dhi_matcher_spend(dhi_matcher *matcher, uint64_t steps);

static inline dhi_root *dhi_slot_root(const dhi_matcher *matcher, const dhi_unit *unit,
                                      size_t slot) {
    return &matcher->roots[matcher->root_of[unit->slots[slot]]];
}

static inline const dhi_shape *dhi_slot_shape(const dhi_matcher *matcher, const dhi_unit *unit,
                                              size_t slot) {
    return &matcher->flow->values.items[unit->slots[slot]];
}

/* The flow's value that the unit re-expresses, or DHI_FLOW_NONE. */
static inline uint32_t dhi_moved_operand(const dhi_unit *unit) {
    const dhi_flow_op *op = unit->op;
    return op->read_count ? op->reads[unit->move == DHI_MOVE_COPY ? op->read_count - 1 : 0]
                          : DHI_FLOW_NONE;
}

/* Whether what the exporter said lets the unit be this node. */
bool dhi_unit_may_be(const dhi_matcher *matcher, const dhi_unit *unit, const dhi_source_node *node);

/* Gives the unit these nodes as its source. It stays open where none has a handle. */
void dhi_place_unit(dhi_matcher *matcher, const dhi_unit *unit, dhi_source_nodes nodes);

/* candidates.c: lists the unit's candidates. False where there were too many ways to follow. */
bool dhi_list_candidates(dhi_matcher *matcher, dhi_unit *unit);

/* regions.c: for a unit that is known by its handles alone. The first ties its values to the nodes
 * of those handles. The second gives its verdict, once every unit has been tied. */
void dhi_tie_region(dhi_matcher *matcher, dhi_unit *unit);
void dhi_judge_region(dhi_matcher *matcher, const dhi_unit *unit);

/* moves.c: gives the moves their verdicts, once the other units have theirs. */
void dhi_place_moves(dhi_matcher *matcher);

/* lineage.c: the first finds which op computed each value, on both sides. The second says whether
 * the candidate reads what the stated steps before the unit computed. The third gives those steps
 * their verdicts, last of all. */
void dhi_trace_lineages(dhi_matcher *matcher);
bool dhi_lineages_confirm(const dhi_matcher *matcher, const dhi_unit *unit,
                          const dhi_candidate *candidate);
void dhi_judge_lineages(dhi_matcher *matcher);

#endif
