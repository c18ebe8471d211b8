/* Reads a safetensors file: a length, a JSON header, and the tensors' bytes. safetensors.c reads
 * the format, and safetensors_names.c makes a side of what its names and metadata say. */
#ifndef DHI_TENSORS_SAFETENSORS_H
#define DHI_TENSORS_SAFETENSORS_H

#include "tensors/side.h"

typedef struct dhi_saved_tensor {
    const char *name;
    dhi_tensor tensor;
} dhi_saved_tensor;

/* Its text lives in the side's arena. Metadata that is absent is NULL. */
typedef struct dhi_safetensors {
    DHI_VEC(dhi_saved_tensor) tensors; /* in the order of their bytes */
    const char *method, *precision, *kind;
    const char *digest;  /* of the run that a replay was made from */
    const char *inputs;  /* JSON: each key's producers, in source order */
    const char *sources; /* JSON: each key's "file:line" */
} dhi_safetensors;

bool dhi_is_safetensors(const dhi_input *input);

/* Reads the side's file. Free `saved->tensors.items` even after a failure. */
dhm_status dhi_safetensors_parse(dhm_tensors *side, dhi_safetensors *saved, dhm_error *error);

/* Fills the side from its file. */
dhm_status dhi_safetensors_read(dhm_tensors *side, dhm_error *error);

#endif
