/* A tensor that lies in a file, and a reader that yields its elements as doubles.
 *
 * Whoever makes a tensor takes its bytes through a cursor and has dhi_tensor_measure check its
 * layout, so that reading needs no further check. */
#ifndef DHI_TENSORS_TENSOR_H
#define DHI_TENSORS_TENSOR_H

#include "base/input.h"
#include "map/model.h"

typedef enum dhi_dtype {
    DHI_DTYPE_OTHER,
    DHI_BOOL,
    DHI_UINT8,
    DHI_INT8,
    DHI_UINT16,
    DHI_INT16,
    DHI_UINT32,
    DHI_INT32,
    DHI_UINT64,
    DHI_INT64,
    DHI_FLOAT8_E4M3,
    DHI_FLOAT8_E5M2,
    DHI_BFLOAT16,
    DHI_FLOAT16,
    DHI_FLOAT32,
    DHI_FLOAT64,
    DHI_DTYPES
} dhi_dtype;

typedef struct dhi_dtype_info {
    const char *name; /* as PyTorch spells it */
    const char *code; /* as safetensors does */
    size_t width;
    double epsilon; /* the relative step between values; 0 for whole numbers */
} dhi_dtype_info;

extern const dhi_dtype_info dhi_dtypes[DHI_DTYPES];

enum { DHI_MOST_AXES = 16 };

typedef struct dhi_tensor {
    dhi_dtype dtype;
    dhi_shape shape;
    const int64_t *strides; /* in elements; NULL where the last axis varies fastest */
    uint64_t count;
    const dhi_input *file;
    dhi_str bytes;                        /* in `file`; no data where they are missing from it */
    const dhi_quantization *quantization; /* NULL where the elements stand for themselves */
} dhi_tensor;

/* Sets `count`, and drops strides that say nothing. False where a size is negative or too large,
 * or a stride leads outside the tensor's own bytes. */
bool dhi_tensor_measure(dhi_tensor *tensor);

static inline uint64_t dhi_tensor_size(const dhi_tensor *tensor) {
    return tensor->count * dhi_dtypes[tensor->dtype].width;
}

/* Whether it holds indices, counts or truth values, which are either equal or wrong. */
static inline bool dhi_tensor_is_discrete(const dhi_tensor *tensor) {
    return dhi_dtypes[tensor->dtype].epsilon == 0 && !tensor->quantization;
}

/* Whether it has the type and shape that a graph gives a value, as far as the graph says. */
bool dhi_tensor_fits(const dhi_tensor *tensor, const dhm_value *described);

enum { DHI_BLOCK = 1024 };

/* Set `tensor`, whose bytes are not missing, and leave the rest zero. */
typedef struct dhi_elements {
    const dhi_tensor *tensor;
    uint64_t done;
    size_t released; /* how many of its bytes have been let go */
    int64_t index[DHI_MOST_AXES];
    int64_t place;
} dhi_elements;

/* Yields the next elements in the order of their indices, dequantized, and says how many. Only the
 * last block is short. A large file's pages are let go as they are passed. */
size_t dhi_elements_next(dhi_elements *elements, double block[DHI_BLOCK]);

#endif
