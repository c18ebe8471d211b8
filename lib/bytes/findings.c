/* Lists the bytes that could be saved: copies, constants that nothing reads, and large float
 * weights in a model that is otherwise quantized. */
#include "bytes/size.h"

/* A model is quantized where its matrices of narrow integers make this share of it. */
#define QUANTIZED_SHARE 0.02

/* A float matrix in such a model is large from this share and this size. */
#define LARGE_SHARE 0.02
enum { LARGE_SIZE = 4096 };

const char *dhi_waste_name(dhi_waste waste) {
    static const char *const names[DHI_WASTES] = {"duplicate", "unread", "float-weights"};
    return names[waste];
}

static bool is_matrix_of(const dhi_piece *piece, const char *const *dtypes, size_t count) {
    return piece->kind == DHI_BYTES_WEIGHTS && piece->shape.rank >= 2 && piece->readers &&
           dhi_str_among(dhi_str_of(piece->dtype), dtypes, count);
}

static bool is_quantized(const dhm_size *size) {
    static const char *const narrow[] = {"int8",  "uint8", "int4",   "uint4",    "int2",
                                         "uint2", "qint8", "quint8", "quint4x2", "quint2x4"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < size->layout.pieces.count; i++)
        if (is_matrix_of(size->layout.pieces.items[i], narrow, DHI_COUNT(narrow)))
            bytes += size->layout.pieces.items[i]->size;
    return (double)bytes >= QUANTIZED_SHARE * (double)size->total;
}

static bool is_large_float(const dhm_size *size, const dhi_piece *piece) {
    static const char *const floats[] = {"float32", "float16", "bfloat16", "float64"};
    return is_matrix_of(piece, floats, DHI_COUNT(floats)) && piece->size >= LARGE_SIZE &&
           (double)piece->size >= LARGE_SHARE * (double)size->total;
}

static uint64_t bytes_of_copies(const dhi_piece *first) {
    uint64_t bytes = 0;
    for (const dhi_piece *copy = first->is_copy ? NULL : first->next_copy; copy;
         copy = copy->next_copy)
        bytes += copy->size;
    return bytes;
}

static int by_waste_and_size(const void *left, const void *right) {
    const dhi_size_finding *a = left;
    const dhi_size_finding *b = right;
    if (a->waste != b->waste)
        return DHI_ORDER(a->waste, b->waste);
    if (a->bytes != b->bytes)
        return DHI_ORDER(b->bytes, a->bytes);
    return a->piece->file != b->piece->file ? DHI_ORDER(a->piece->file, b->piece->file)
                                            : DHI_ORDER(a->piece->at, b->piece->at);
}

dhm_status dhi_list_findings(dhm_size *size, dhm_error *error) {
    bool has_narrow_weights = is_quantized(size);
    for (size_t i = 0; i < size->layout.pieces.count; i++) {
        const dhi_piece *piece = size->layout.pieces.items[i];
        const uint64_t bytes[DHI_WASTES] = {
            [DHI_DUPLICATE] = bytes_of_copies(piece),
            [DHI_UNREAD] = dhi_piece_is_constant(piece) && !piece->readers ? piece->size : 0,
            [DHI_LEFT_FLOAT] = has_narrow_weights && is_large_float(size, piece) ? piece->size : 0};
        size->duplicated += bytes[DHI_DUPLICATE];
        for (dhi_waste waste = 0; waste < DHI_WASTES; waste++) {
            dhi_size_finding found = {waste, bytes[waste], piece};
            DHI_TRY(dhi_allocated(!found.bytes || dhi_vec_push(&size->findings, found), error));
        }
    }
    dhi_sort(size->findings.items, size->findings.count, sizeof(dhi_size_finding),
             by_waste_and_size);
    return DHM_OK;
}
