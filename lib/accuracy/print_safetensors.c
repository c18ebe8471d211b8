/* Writes the test's value of each point, as a replay needs them: named by the reference's keys,
 * dequantized, and in the order of their indices. */
#include "accuracy/accuracy.h"
#include "base/emit.h"

#include <inttypes.h>

/* NULL where the point has none in that run. */
static const dhi_tensor *tensor_of(const dhi_point *point, size_t run) {
    const dhi_tensor *tensor = dhi_result_tensor(point->test, run);
    return tensor && tensor->bytes.data ? tensor : NULL;
}

/* A double holds all the indices that a model can use. */
static dhi_dtype dtype_for(const dhi_tensor *tensor) {
    return dhi_tensor_is_discrete(tensor) || tensor->dtype == DHI_FLOAT64 ? DHI_FLOAT64
                                                                          : DHI_FLOAT32;
}

static void write_entry(const dhi_point *point, size_t run, uint64_t *offset, dhm_output *header) {
    const dhi_tensor *tensor = tensor_of(point, run);
    const dhi_dtype_info *dtype = &dhi_dtypes[dtype_for(tensor)];
    dhi_arena arena = {0};
    const char *name =
        run ? dhi_arena_printf(&arena, "%s@%zu", point->shown.key, run) : point->shown.key;
    if (!name)
        dhi_output_no_memory(header);
    dhi_puts(header, ",");
    dhi_json_quote(header, name);
    dhi_arena_free(&arena);
    dhi_printf(header, ":{\"dtype\":\"%s\",\"shape\":[", dtype->code);
    for (size_t i = 0; i < tensor->shape.rank; i++)
        dhi_printf(header, "%s%" PRId64, i ? "," : "", tensor->shape.sizes[i]);
    dhi_printf(header, "],\"data_offsets\":[%" PRIu64 ",%" PRIu64 "]}", *offset,
               *offset + tensor->count * dtype->width);
    *offset += tensor->count * dtype->width;
}

static void write_header(const dhm_accuracy *accuracy, dhm_output *header) {
    const dhm_point *first = dhm_accuracy_point(accuracy, 0);
    char digest[DHI_DIGEST_SIZE];
    dhi_printf(header, "{\"__metadata__\":{\"precision\":\"%s\",\"digest\":\"%s\"",
               dhm_precision_name(accuracy->options.precision),
               dhi_results_digest(accuracy->first_method, digest));
    if (first && first->method) {
        dhi_puts(header, ",\"method\":");
        dhi_json_quote(header, first->method);
    }
    dhi_puts(header, "}");
    uint64_t offset = 0;
    for (size_t i = 0; i < accuracy->points.count; i++)
        for (size_t run = 0; run < accuracy->points.items[i]->run_count; run++)
            if (tensor_of(accuracy->points.items[i], run))
                write_entry(accuracy->points.items[i], run, &offset, header);
    dhi_puts(header, "}");
}

static void store(uint8_t *bytes, uint64_t bits, size_t width) {
    for (size_t i = 0; i < width; i++)
        bytes[i] = (uint8_t)(bits >> 8 * i);
}

static void write_elements(const dhi_tensor *tensor, dhm_output *output) {
    size_t width = dhi_dtypes[dtype_for(tensor)].width;
    dhi_elements elements = {tensor};
    double block[DHI_BLOCK];
    uint8_t bytes[sizeof block];
    for (size_t count; (count = dhi_elements_next(&elements, block));) {
        for (size_t i = 0; i < count; i++) {
            union {
                double wide;
                float narrow;
                uint64_t wide_bits;
                uint32_t narrow_bits;
            } value = {block[i]};
            if (width == sizeof(float))
                value.narrow = (float)block[i];
            store(bytes + i * width, width == sizeof(float) ? value.narrow_bits : value.wide_bits,
                  width);
        }
        dhm_output_write(output, bytes, count * width);
    }
}

void dhi_accuracy_safetensors(const dhm_accuracy *accuracy, dhm_output *output) {
    dhm_output *header = NULL;
    if (dhm_output_to_memory(&header, NULL) == DHM_OK)
        write_header(accuracy, header);
    if (dhm_output_finish(header, NULL) != DHM_OK) {
        dhi_output_no_memory(output);
        dhm_output_free(header);
        return;
    }
    size_t size = 0;
    const char *text = dhm_output_bytes(header, &size);
    uint8_t length[8];
    size_t padding = (sizeof length - size % sizeof length) % sizeof length;
    store(length, size + padding, sizeof length);
    dhm_output_write(output, length, sizeof length);
    dhm_output_write(output, text, size);
    dhm_output_write(output, "        ", padding);
    dhm_output_free(header);
    for (size_t i = 0; i < accuracy->points.count; i++)
        for (size_t run = 0; run < accuracy->points.items[i]->run_count; run++)
            if (tensor_of(accuracy->points.items[i], run))
                write_elements(tensor_of(accuracy->points.items[i], run), output);
}
