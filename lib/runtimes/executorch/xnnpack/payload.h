/* Reads the payload of an XNNPACK delegate call, which lists the partition's operators in order.
 * pte.c calls this for each such call, and the map keeps the operators as the call's steps. */
#ifndef DHI_EXECUTORCH_XNNPACK_PAYLOAD_H
#define DHI_EXECUTORCH_XNNPACK_PAYLOAD_H

#include "codec/flat.h"
#include "map/model.h"

/* Gives `call` the payload's nodes as its steps. The budget is shared by the program's payloads, so
 * leave what remains of it in `payload`. */
dhm_status dhi_read_xnnpack_payload(dhi_flat *payload, dhm_map *map, dhm_instruction *call);

#endif
