/* The layout of an ETDump, from devtools/etdump/etdump_schema_flatcc.fbs, and the way to its
 * blocks. etdump_scan.c reads their times, and tensors/debug_events.c their tensors. */
#ifndef DHI_EXECUTORCH_ETDUMP_SCHEMA_H
#define DHI_EXECUTORCH_ETDUMP_SCHEMA_H

#include "codec/flat.h"

/* Field positions. */
enum { DUMP_BLOCKS = 1, BLOCK_NAME = 0, BLOCK_EVENTS = 3, EVENT_PROFILE = 0, EVENT_DEBUG = 2 };
enum { NAME, CHAIN, INSTRUCTION, INTEGER_ID, STRING_ID, METADATA, START, END };

bool dhi_is_etdump(const dhi_input *input);

/* The blocks of the dump at byte `at`, and in `*end` where that dump ends. */
dhi_flat_vector dhi_etdump_blocks(dhi_flat *flat, const dhi_input *input, size_t at, size_t *end);

/* Where the next of several joined dumps starts, or DHI_NOWHERE. */
size_t dhi_etdump_next(dhi_str bytes, size_t end);

#define DHI_DAMAGED_DUMP                                                                           \
    "the dump is damaged and has lost events, as happens where fp16 or bf16 tensors are logged"

/* The runtime names every block, but loses its place on a tensor of a type that it cannot log. */
static inline bool dhi_etdump_block_is_damaged(dhi_flat *flat, dhi_flat_table block) {
    return !dhi_flat_string(flat, block, BLOCK_NAME).data;
}

/* Such a tensor can also leave a dump that is whole, so that its blocks are found, but unreadable.
 */
static inline void dhi_etdump_explain_failure(const dhi_cursor *cursor, dhi_flat_vector blocks) {
    if (cursor->status == DHM_ERROR_MALFORMED && cursor->error && blocks.count)
        dhi_append(cursor->error->message, sizeof cursor->error->message, "; ",
                   "logging fp16 or bf16 tensors is known to damage a dump");
}

#endif
