/* The layout of an ExecuTorch program, from schema/program.fbs, and the state of its reading. pte.c
 * reads each method's instructions, and pte_flow.c then follows the tensors between them. */
#ifndef DHI_EXECUTORCH_PTE_SCHEMA_H
#define DHI_EXECUTORCH_PTE_SCHEMA_H

#include "codec/flat.h"
#include "map/model.h"

/* Field positions. */
enum { PROGRAM_PLANS = 1, PROGRAM_INLINE_DATA = 3, PROGRAM_SEGMENTS = 4, BUNDLE_PROGRAM = 2 };
enum { PLAN_NAME = 0, PLAN_VALUES = 2, PLAN_INPUTS, PLAN_OUTPUTS, PLAN_CHAINS };
enum { PLAN_OPERATORS = 6, PLAN_DELEGATES = 7 };
enum { CHAIN_INSTRUCTIONS = 2, UNION_TYPE = 0, UNION_VALUE = 1 };
enum { CALL_INDEX = 0, CALL_ARGUMENTS = 1, JUMP_TARGET = 1, MOVE_TO = 1 };
enum { OPERATOR_NAME = 0, OPERATOR_OVERLOAD = 1, DELEGATE_ID = 0, DELEGATE_DATA = 1 };
enum { DATA_LOCATION = 0, DATA_INDEX = 1, SEGMENT_OFFSET = 0, SEGMENT_SIZE = 1 };
enum { TENSOR_TYPE = 0, TENSOR_SIZES = 2, TENSOR_DIM_ORDER = 3, TENSOR_ALLOCATION = 6 };
enum { ALLOCATION_ARENA = 0, ALLOCATION_LOW, ALLOCATION_HIGH, LIST_ITEMS = 0 };

/* Members of its unions, from 1. */
enum { KERNEL_CALL = 1, DELEGATE_CALL, MOVE_CALL, JUMP_FALSE_CALL, FREE_CALL };
enum { VALUE_TENSOR = 5, VALUE_TENSOR_LIST = 10, VALUE_OPTIONAL_TENSOR_LIST = 11 };

/* What a list of optional tensors holds in place of one that is left out. */
#define ABSENT_ITEM UINT32_MAX

/* A program being read. Failures stay in the cursor of `flat`. */
typedef struct dhi_pte {
    dhi_flat flat;
    dhm_map *map;
    uint64_t segment_base;
    uint64_t flow_budget;
    dhi_flat_vector inline_data, segments;
    dhi_flat_vector values, operators, delegates, instructions; /* of the current method */
    DHI_VEC(char) key;
} dhi_pte;

/* The body of one of the current method's values, and in `*type` what it is. */
dhi_flat_table dhi_pte_value(dhi_pte *in, uint64_t position, uint64_t *type);

/* The payload of the delegate that a call names. It spends from a copy of the program's budget,
 * which the caller takes back, since many calls can name one payload. */
dhi_flat dhi_pte_payload(dhi_pte *in, dhi_flat_table call);

/* pte_flow.c: gives the current method, whose instructions have been read, its flow. */
void dhi_pte_read_flow(dhi_pte *in, dhi_flat_table plan, dhm_method *method);

#endif
