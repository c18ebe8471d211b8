/* The renderers of sizes and of memory, which print.c chooses among. */
#ifndef DHI_REPORT_BYTES_PRINT_H
#define DHI_REPORT_BYTES_PRINT_H

#include "base/emit.h"
#include "bytes/memory.h"
#include "bytes/size.h"
#include "report/grid.h"

typedef dhm_status dhi_size_renderer(const dhm_size_view *view,
                                     const dhm_bytes_print_options *options, dhm_output *output,
                                     dhm_error *error);
typedef dhm_status dhi_memory_renderer(const dhm_memory *memory,
                                       const dhm_bytes_print_options *options, dhm_output *output,
                                       dhm_error *error);

dhi_size_renderer dhi_size_table, dhi_size_json, dhi_size_page, dhi_size_pprof;
dhi_memory_renderer dhi_memory_table, dhi_memory_json, dhi_memory_page;

static inline const char *dhi_spell_bytes(uint64_t bytes, char text[DHI_AMOUNT_SIZE]) {
    return dhi_format_amount((double)bytes, DHM_UNIT_BYTES, text);
}

/* size_findings.c: a sentence about the finding, or NULL when out of memory. */
const char *dhi_spell_finding(const dhi_size_finding *finding, dhi_arena *arena);

/* The base name of one of the layout's files, as valid text, or NULL when out of memory. */
const char *dhi_file_title(const dhm_size *size, size_t file, dhi_arena *arena);

/* Adds the keys `dtype` and `shape`, which are null where unknown. */
void dhi_emit_type(dhi_emit *emit, cJSON *parent, const char *dtype, dhi_shape shape);

/* Adds the keys of a place: `instruction`, `op`, `module`, `source` and `backend`. */
void dhi_emit_place(dhi_emit *emit, cJSON *parent, const dhm_memory_place *place);

#endif
