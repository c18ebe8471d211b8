#include "tensors/tensor.h"

#include <math.h>

const dhi_dtype_info dhi_dtypes[DHI_DTYPES] = {
    [DHI_DTYPE_OTHER] = {"unknown", "", 0, 0},
    [DHI_BOOL] = {"bool", "BOOL", 1, 0},
    [DHI_UINT8] = {"uint8", "U8", 1, 0},
    [DHI_INT8] = {"int8", "I8", 1, 0},
    [DHI_UINT16] = {"uint16", "U16", 2, 0},
    [DHI_INT16] = {"int16", "I16", 2, 0},
    [DHI_UINT32] = {"uint32", "U32", 4, 0},
    [DHI_INT32] = {"int32", "I32", 4, 0},
    [DHI_UINT64] = {"uint64", "U64", 8, 0},
    [DHI_INT64] = {"int64", "I64", 8, 0},
    [DHI_FLOAT8_E4M3] = {"float8_e4m3fn", "F8_E4M3", 1, 0x1p-3},
    [DHI_FLOAT8_E5M2] = {"float8_e5m2", "F8_E5M2", 1, 0x1p-2},
    [DHI_BFLOAT16] = {"bfloat16", "BF16", 2, 0x1p-7},
    [DHI_FLOAT16] = {"float16", "F16", 2, 0x1p-10},
    [DHI_FLOAT32] = {"float32", "F32", 4, 0x1p-23},
    [DHI_FLOAT64] = {"float64", "F64", 8, 0x1p-52}};

/* Far beyond any file, and small enough that its bytes and its strides' sum cannot wrap. */
#define MOST_ELEMENTS ((uint64_t)1 << 56)

static bool check_strides(dhi_tensor *tensor) {
    uint64_t last = 0;
    uint64_t dense = 1;
    bool is_dense = true;
    for (size_t axis = tensor->shape.rank; axis-- > 0;) {
        uint64_t size = (uint64_t)tensor->shape.sizes[axis];
        uint64_t stride = (uint64_t)tensor->strides[axis];
        if (size == 1)
            continue;
        if (!stride || stride > tensor->count / (size - 1))
            return false;
        last += stride * (size - 1);
        is_dense &= stride == dense;
        dense *= size;
    }
    tensor->strides = is_dense ? NULL : tensor->strides;
    return last < tensor->count;
}

bool dhi_tensor_measure(dhi_tensor *tensor) {
    if (tensor->shape.rank > DHI_MOST_AXES)
        return false;
    tensor->count = 1;
    for (size_t axis = 0; axis < tensor->shape.rank; axis++) {
        int64_t size = tensor->shape.sizes[axis];
        if (size < 0 || (size && tensor->count > MOST_ELEMENTS / (uint64_t)size))
            return false;
        tensor->count *= (uint64_t)size;
    }
    return !tensor->strides || !tensor->count || check_strides(tensor);
}

bool dhi_tensor_fits(const dhi_tensor *tensor, const dhm_value *described) {
    if (tensor->dtype == DHI_DTYPE_OTHER || !described)
        return tensor->dtype != DHI_DTYPE_OTHER;
    if (described->dtype && strcmp(described->dtype, dhi_dtypes[tensor->dtype].name) != 0)
        return false;
    if (described->has_shape && described->shape.rank != tensor->shape.rank)
        return false;
    for (size_t axis = 0; described->has_shape && axis < tensor->shape.rank; axis++)
        if (described->shape.sizes[axis] >= 0 &&
            described->shape.sizes[axis] != tensor->shape.sizes[axis])
            return false;
    return true;
}

static double from_float32(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Moves the bits to a float's places. Scaling then corrects the exponent, subnormals included. */
static double from_float16(uint32_t bits) {
    uint32_t sign = (bits & 0x8000) << 16;
    uint32_t rest = (bits & 0x7fff) << 13;
    bool is_special = (bits & 0x7c00) == 0x7c00;
    return from_float32(sign | rest | (is_special ? 0x7f800000 : 0)) * 0x1p112;
}

static double from_e4m3(uint32_t bits) {
    if ((bits & 0x7f) == 0x7f)
        return NAN;
    return from_float32((bits & 0x80) << 24 | (bits & 0x7f) << 20) * 0x1p120;
}

#define CONVERT(type, expression)                                                                  \
    for (size_t i = 0; i < count; i++) {                                                           \
        type item;                                                                                 \
        memcpy(&item, from + i * sizeof item, sizeof item);                                        \
        to[i] = (double)(expression);                                                              \
    }                                                                                              \
    return

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): each case is one plain loop. */
static void convert(dhi_dtype dtype, const char *restrict from, size_t count, double *restrict to) {
    switch (dtype) {
    case DHI_BOOL:
        CONVERT(uint8_t, item != 0);
    case DHI_UINT8:
        CONVERT(uint8_t, item);
    case DHI_INT8:
        CONVERT(int8_t, item);
    case DHI_UINT16:
        CONVERT(uint16_t, item);
    case DHI_INT16:
        CONVERT(int16_t, item);
    case DHI_UINT32:
        CONVERT(uint32_t, item);
    case DHI_INT32:
        CONVERT(int32_t, item);
    case DHI_UINT64:
        CONVERT(uint64_t, item);
    case DHI_INT64:
        CONVERT(int64_t, item);
    case DHI_FLOAT8_E4M3:
        CONVERT(uint8_t, from_e4m3(item));
    case DHI_FLOAT8_E5M2:
        CONVERT(uint8_t, from_float16((uint32_t)item << 8));
    case DHI_BFLOAT16:
        CONVERT(uint16_t, from_float32((uint32_t)item << 16));
    case DHI_FLOAT16:
        CONVERT(uint16_t, from_float16(item));
    case DHI_FLOAT32:
        CONVERT(float, item);
    default:
        CONVERT(double, item);
    }
}

static bool is_little_endian(void) {
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 1;
}

static void advance(dhi_elements *elements) {
    const dhi_tensor *tensor = elements->tensor;
    if (!tensor->strides) {
        elements->place++;
        return;
    }
    for (size_t axis = tensor->shape.rank; axis-- > 0;) {
        if (++elements->index[axis] < tensor->shape.sizes[axis]) {
            elements->place += tensor->strides[axis];
            return;
        }
        elements->place -= tensor->strides[axis] * (elements->index[axis] - 1);
        elements->index[axis] = 0;
    }
}

/* Copies elements side by side, in this machine's byte order. */
static void gather(dhi_elements *elements, size_t count, size_t width, char *to) {
    for (size_t i = 0; i < count; i++, advance(elements)) {
        const char *from = elements->tensor->bytes.data + (size_t)elements->place * width;
        for (size_t byte = 0; byte < width; byte++)
            *to++ = from[is_little_endian() ? byte : width - 1 - byte];
    }
}

static void release_passed(dhi_elements *elements, size_t width) {
    const size_t stride = (size_t)8 << 20;
    const dhi_tensor *tensor = elements->tensor;
    size_t passed = (size_t)elements->done * width;
    if (elements->done < tensor->count && passed - elements->released < stride)
        return;
    size_t start = (size_t)(tensor->bytes.data - (const char *)tensor->file->data);
    /* With strides, what has been read is spread over the whole tensor. */
    if (tensor->strides)
        dhi_input_release(tensor->file, start, start + tensor->bytes.size);
    else
        dhi_input_release(tensor->file, start + elements->released, start + passed);
    elements->released = passed;
}

size_t dhi_elements_next(dhi_elements *elements, double block[DHI_BLOCK]) {
    const dhi_tensor *tensor = elements->tensor;
    size_t width = dhi_dtypes[tensor->dtype].width;
    uint64_t left = tensor->count - elements->done;
    size_t count = left < DHI_BLOCK ? (size_t)left : DHI_BLOCK;
    if (!count)
        return 0;
    char gathered[DHI_BLOCK * sizeof(double)];
    const char *from = tensor->bytes.data + (size_t)elements->done * width;
    if (tensor->strides || !is_little_endian()) {
        gather(elements, count, width, gathered);
        from = gathered;
    }
    convert(tensor->dtype, from, count, block);
    const dhi_quantization *quantization = tensor->quantization;
    for (size_t i = 0; quantization && i < count; i++)
        block[i] = (block[i] - quantization->zero_point) * quantization->scale;
    elements->done += count;
    release_passed(elements, width);
    return count;
}
