#include "codec/flat.h"

#include <inttypes.h>

dhi_flat dhi_flat_over(dhi_cursor cursor) {
    /* Small files get an allowance, since a few tables may rightly be visited many times. */
    const uint64_t allowance = (uint64_t)1 << 20;
    uint64_t packed = (uint64_t)cursor.packed_size * DHI_FLAT_PACKED_RATIO;
    uint64_t size = packed && packed < cursor.size ? packed : cursor.size;
    return (dhi_flat){cursor, (size + allowance) * DHI_MAX_FLAT_EXPANSION};
}

void dhi_flat_exhausted(dhi_flat *flat, size_t at) {
    dhi_cursor_fail(&flat->cursor, at, DHM_ERROR_LIMIT,
                    "its offsets share data past the limit of %d times the file's size%s",
                    DHI_MAX_FLAT_EXPANSION, flat->cursor.packed_size ? "; unpack it first" : "");
}

void dhi_flat_out_of_range(dhi_flat *flat, dhi_flat_vector vector, uint64_t position) {
    dhi_cursor_fail(&flat->cursor, vector.at, DHM_ERROR_MALFORMED,
                    "corrupt: item %" PRIu64 " is asked of a list of %zu", position, vector.count);
}
