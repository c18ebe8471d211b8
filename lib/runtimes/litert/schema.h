/* The parts of a .tflite file's FlatBuffers schema that dhmap reads: each table's fields by
 * position, and the names of its numbered operators and data types. */
#ifndef DHI_LITERT_SCHEMA_H
#define DHI_LITERT_SCHEMA_H

#include "codec/flat.h"

enum { DHI_TFL_CODES = 1, DHI_TFL_SUBGRAPHS = 2, DHI_TFL_BUFFERS = 4 };          /* Model */
enum { DHI_TFL_SMALL_CODE = 0, DHI_TFL_CUSTOM_CODE = 1, DHI_TFL_CODE = 3 };      /* OperatorCode */
enum { DHI_TFL_TENSORS, DHI_TFL_ARGUMENTS, DHI_TFL_RESULTS, DHI_TFL_OPERATORS }; /* SubGraph */
enum { DHI_TFL_OPCODE, DHI_TFL_INPUTS, DHI_TFL_OUTPUTS, DHI_TFL_OPTIONS = 4 };   /* Operator */
enum { DHI_TFL_DATA, DHI_TFL_DATA_OFFSET, DHI_TFL_DATA_SIZE };                   /* Buffer */
enum { DHI_TFL_SHAPE, DHI_TFL_TYPE, DHI_TFL_BUFFER, DHI_TFL_NAME };              /* Tensor */
enum { DHI_TFL_IS_VARIABLE = 5, DHI_TFL_SHAPE_SIGNATURE = 7 };                   /* Tensor */

enum { DHI_TFL_MORE_OPTIONS = 12 };                     /* Operator */
enum { DHI_TFL_COMPOSITE_NAME, DHI_TFL_DECOMPOSITION }; /* StableHLOCompositeOptions */

#define DHI_TFL_COMPOSITE "STABLEHLO_COMPOSITE"

/* In an operator's inputs, one that is left out. */
#define DHI_TFL_NO_TENSOR UINT32_MAX

/* What stands before the number of an operator that we do not know, and before the number that
 * makes a tensor's name unique. */
#define DHI_TFL_NEW_OP "BUILTIN_"
#define DHI_TFL_RENAMED " #"

/* As the profiler spells it, and as PyTorch does. Each is NULL for a number that we do not know. */
const char *dhi_tflite_operator_name(uint64_t code);
const char *dhi_tflite_dtype(uint64_t type);

bool dhi_tflite_runs_subgraph(dhi_str op);

#endif
