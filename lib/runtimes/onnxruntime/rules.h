/* What ONNX Runtime's optimisers make of which operators. The anchoring asks whether a kernel
 * can stand for a node at all, and fusions.c asks which neighbours it may hold.
 *
 * A list of operators is one string of words between spaces, and dhi_ort_among searches it. */
#ifndef DHI_ONNXRUNTIME_RULES_H
#define DHI_ONNXRUNTIME_RULES_H

#include "base/text.h"

/* A kernel of one of `types`, anchored at one of `anchors`, may also hold these nodes. */
typedef struct dhi_ort_rule {
    const char *types, *anchors;
    const char *after[6]; /* steps along the anchor's output, each optional, in order */
    const char *before;   /* operators that feed its members and nothing else */
} dhi_ort_rule;

/* In a step of `after`, these say that the node's other operands are constant; and that the step
 * may be taken again. */
#define DHI_ORT_BY_CONSTANT "(constant)"
#define DHI_ORT_REPEATS "(repeats)"

/* This says that the step is a bias which a later kernel could equally have taken. */
#define DHI_ORT_IF_LOGGED "(logged)"

bool dhi_ort_among(const char *word, const char *list);

/* Whether the operator only passes on, rearranges or converts its input. The optimisers move, merge
 * and remove these freely. */
bool dhi_ort_only_moves(const char *op);

/* NULL where such a kernel holds its anchor alone. */
const dhi_ort_rule *dhi_ort_rule_for(const char *type, const char *op);

/* Whether a kernel of this type can stand for a node of this operator. */
bool dhi_ort_may_run(const char *type, const char *op);

/* Lists of the types that fusions give, each with the operators that anchor them; then NULL. */
extern const char *const dhi_ort_families[];

/* The family that has the type or operator, or NULL. */
const char *dhi_ort_family(const char *type);

#endif
