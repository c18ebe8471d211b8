/* The wire format of the recorder's stream, as docs/delegates/recorder.md describes it. A stream is
 * one header and then records. This file only decodes them; stream.c gives them their meaning. */
#ifndef DHI_TRACE_RECORDER_RECORD_H
#define DHI_TRACE_RECORDER_RECORD_H

#include "base/cursor.h"

#include <dhmap/map.h>
#include <dhmap/recorder.h>

#define DHI_RECORDER_MAGIC "\211DHMREC\n"

typedef struct dhi_stream_clock {
    dhi_str name;
    uint64_t hz;
    uint64_t mask; /* of the counter's bits */
    bool cycles;
} dhi_stream_clock;

typedef struct dhi_stream_header {
    dhi_str method, track;
    bool has_fingerprint;
    dhm_fingerprint fingerprint;
    dhi_stream_clock clocks[DHM_RECORDER_MAX_OTHER_CLOCKS + 1];
    size_t clock_count;
    uint64_t time;
} dhi_stream_header;

typedef enum dhi_record_kind {
    DHI_RECORD_RUN = 0x01,
    DHI_RECORD_RUN_END = 0x02,
    DHI_RECORD_END = 0x03,
    DHI_RECORD_FINISH = 0x04,
    DHI_RECORD_BEGIN = 0x10,
    DHI_RECORD_LOG = 0x20
} dhi_record_kind;

/* Fields that a kind lacks are zero. */
typedef struct dhi_record {
    dhi_record_kind kind;
    size_t at;
    uint64_t ticks;       /* since the previous record */
    uint32_t instruction; /* or DHM_NO_INSTRUCTION */
    dhm_id_kind id_kind;
    int64_t number;
    dhi_str name; /* a string identifier, or a run's method */
    dhi_str metadata;
    uint64_t abandoned; /* spans still open inside the one that ends */
    uint64_t dropped;   /* since the stream began */
    uint64_t clock, start, duration;
    bool duration_only;
} dhi_record;

/* Each returns false where no whole one comes next. If the cursor has not failed, the stream was
 * cut short, and the cursor is left at the next stream or at the end. */
bool dhi_stream_header_read(dhi_cursor *cursor, dhi_stream_header *header);
bool dhi_record_read(dhi_cursor *cursor, dhi_record *record);

/* Moves past zeros, such as the unused part of a buffer that was saved whole. */
void dhi_stream_skip_padding(dhi_cursor *cursor);

#endif
