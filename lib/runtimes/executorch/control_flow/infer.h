/* Attributes the instructions of branches and loops, which ExecuTorch leaves out of its map.
 *
 * Take `cond(p, sin, cos, x)`. The record has a `cond` node with a graph for each branch, and the
 * program has:
 *
 *     0  jump to 3 unless p
 *     1  aten::sin.out
 *     2  jump to 4
 *     3  aten::cos.out
 *
 * jumps.h finds a branch with the bodies [1, 2) and [3, 4), and body_match.h pairs it with the
 * `cond` node. Each body is then matched with its graph in the same way, so instruction 1 gets the
 * handle of `sin` and 3 that of `cos`. The instructions around the bodies are overhead. */
#ifndef DHI_EXECUTORCH_CONTROL_FLOW_INFER_H
#define DHI_EXECUTORCH_CONTROL_FLOW_INFER_H

#include "map/model.h"

/* `method` lists all of its program's instructions, and has the handles of the top-level ones. */
dhm_status dhi_infer_control_flow(dhm_method *method, dhm_error *error);

#endif
