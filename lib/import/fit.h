/* Whether a call that a program holds, or that a trace shows, can be the one that a map describes.
 */
#ifndef DHI_FIT_H
#define DHI_FIT_H

#include "map/index.h"

/* "add" for each of "aten.add.Tensor", "aten::add.out" and "Add". */
dhi_str dhi_node_op_name(const char *op);

/* "add" for each of "aten::add.out" and "add.out". */
dhi_str dhi_kernel_name(const char *kernel);

/* Whether the kernel is the node's op, as lowering respells it. */
bool dhi_kernel_is_node(const char *kernel, const dhm_node *node);

/* Whether the node only quantizes or dequantizes a value for the op beside it. */
bool dhi_node_is_quantization(const dhm_node *node);

typedef struct dhi_call {
    uint32_t index;
    dhm_instruction_kind kind;
    const char *kernel;  /* NULL where unknown */
    const char *backend; /* NULL where unknown */
} dhi_call;

/* A method, with what fitting needs of it worked out once. */
typedef struct dhi_fitter {
    const dhi_index *index;
    dhi_table unlisted; /* the ops that may run at an instruction that the map leaves out */
} dhi_fitter;

/* Free the fitter even after a failure. */
dhm_status dhi_fitter_build(dhi_fitter *fitter, const dhi_index *index, dhm_error *error);
void dhi_fitter_free(dhi_fitter *fitter);

/* Where the call does not fit, `why` says how, as "instruction 3 is …, but the map has …". */
enum { DHI_WHY_SIZE = 400 };
bool dhi_call_fits(const dhi_fitter *fitter, const dhi_call *call, char why[DHI_WHY_SIZE]);

/* Clues rule out many methods at once, by a kernel's name alone. */

/* The kernel's name as clues spell it; empty for NULL, and for one that passes insert or rename. */
dhi_str dhi_telling_name(const char *kernel);

/* A kernel with a telling name fits only where the method has a clue for it. An empty name stands
 * for any. The visitor returns false to stop, and so then does dhi_fitter_clues. */
#define DHI_ANY_INSTRUCTION UINT32_MAX
typedef bool dhi_clue_visitor(void *context, uint32_t instruction, dhi_str name);
bool dhi_fitter_clues(const dhi_fitter *fitter, dhi_clue_visitor *visit, void *context);

#endif
