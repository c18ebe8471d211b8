/* Attributes the instructions of branches and loops, which ExecuTorch leaves out of its map. */
#ifndef DHI_EXECUTORCH_CONTROL_FLOW_INFER_H
#define DHI_EXECUTORCH_CONTROL_FLOW_INFER_H

#include "map/model.h"

/* `method` lists all of its program's instructions, and has the handles of the top-level ones. */
dhm_status dhi_infer_control_flow(dhm_method *method, dhm_error *error);

#endif
