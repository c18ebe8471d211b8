#include "runtimes/executorch/etdump_scan.h"

static bool has_mark(dhi_str bytes, size_t at) {
    dhi_str mark = dhi_str_first(dhi_str_from(bytes, at), 4);
    return mark.size == 4 && dhi_str_starts(mark, "ED") && dhi_is_digit(mark.data[2]) &&
           dhi_is_digit(mark.data[3]) && (bytes.data[at - 1] == 0 || dhi_str_is(mark, "ED00"));
}

/* The runtime writes a dump's size before it; without that, it is taken to fill the file. */
dhi_flat_vector dhi_etdump_blocks(dhi_flat *flat, const dhi_input *input, size_t at, size_t *end) {
    dhi_cursor *cursor = &flat->cursor;
    bool prefixed = !dhi_has_magic(input, at + 4, "ED");
    size_t start = prefixed ? at + 4 : at;
    dhi_str magic = dhi_cursor_bytes(cursor, start + 4, 4);
    if (!dhi_str_starts(magic, "ED"))
        dhi_cursor_fail(cursor, start + 4, DHM_ERROR_UNRECOGNISED,
                        "not an ETDump: it lacks the mark ED00");
    else if (!dhi_str_is(magic, "ED00"))
        dhi_cursor_fail(cursor, start + 4, DHM_ERROR_VERSION,
                        "ETDump format %.4s is newer than ED00, which dhmap %s reads", magic.data,
                        dhm_version());
    uint64_t size = prefixed ? dhi_cursor_load(cursor, at, 4) : input->size - start;
    *end = dhi_cursor_holds(cursor, start, size) ? start + (size_t)size : input->size;
    return dhi_flat_items(flat, dhi_flat_follow(flat, start), DUMP_BLOCKS, 4);
}

/* Zeros may pad each dump. */
size_t dhi_etdump_next(dhi_str bytes, size_t end) {
    enum { MARK_AT = 8 };
    size_t at = end;
    while (at < bytes.size && !bytes.data[at])
        at++;
    /* A size may itself begin with zeros. */
    for (size_t start = at - end < 3 ? end : at - 3; at < bytes.size && start <= at; start++)
        if (has_mark(bytes, start + MARK_AT))
            return start;
    return DHI_NOWHERE;
}

bool dhi_is_etdump(const dhi_input *input) {
    return has_mark(dhi_input_text(input), 8) || has_mark(dhi_input_text(input), 4);
}

static void open_dump(dhi_etdump_scan *scan, size_t at) {
    scan->start = at;
    scan->next_block = 0;
    scan->blocks = dhi_etdump_blocks(&scan->flat, scan->input, at, &scan->end);
}

dhi_etdump_scan dhi_etdump_scan_of(const dhi_input *input, dhm_error *error) {
    dhi_etdump_scan scan = {.flat = dhi_flat_over(dhi_cursor_binary(input, error)), .input = input};
    open_dump(&scan, 0);
    return scan;
}

/* Goes on to the next block, or else the next dump. False at the end of the file. */
static bool advance(dhi_etdump_scan *scan) {
    dhi_flat *flat = &scan->flat;
    if (scan->next_block == scan->blocks.count) {
        size_t next = dhi_etdump_next(dhi_input_text(scan->input), scan->end);
        if (next != DHI_NOWHERE)
            open_dump(scan, next);
        return next != DHI_NOWHERE;
    }
    dhi_flat_table block = dhi_flat_table_at(flat, scan->blocks, scan->next_block++);
    bool executes = dhi_str_is(dhi_flat_string(flat, block, BLOCK_NAME), "Execute");
    scan->opens = executes ? DHI_EXECUTE_BLOCK : DHI_OTHER_BLOCK;
    scan->is_damaged |= dhi_etdump_block_is_damaged(flat, block);
    scan->events = dhi_flat_items(flat, block, BLOCK_EVENTS, 4);
    scan->next_event = 0;
    return true;
}

static void read_profile_event(dhi_flat *flat, dhi_flat_table event, dhi_timed_event *read) {
    dhi_str name = dhi_flat_string(flat, event, NAME);
    int32_t number = name.size ? -1 : dhi_flat_i32(flat, event, INTEGER_ID, -1);
    read->id_kind = name.size ? DHM_ID_NONE : number != -1 ? DHM_ID_INTEGER : DHM_ID_STRING;
    if (!name.size && number == -1)
        name = dhi_flat_string(flat, event, STRING_ID);
    /* Events outside any instruction carry chain -1, and instruction 0. */
    int32_t instruction = dhi_flat_i32(flat, event, INSTRUCTION, -1);
    bool is_inside = dhi_flat_i32(flat, event, CHAIN, 0) >= 0 && instruction >= 0 &&
                     !dhi_str_is(name, "Method::execute") && !dhi_str_is(name, DHI_METHOD_STEP);
    read->name = name;
    read->number = number;
    read->instruction = is_inside ? (uint32_t)instruction : DHI_NONE;
    read->start = dhi_flat_number(flat, event, START, 8, 0);
    read->end = dhi_flat_number(flat, event, END, 8, 0);
    read->metadata = dhi_flat_string(flat, event, METADATA);
}

/* Takes as many of the block's events as there is room for. They are found first and then read,
 * since a processor overlaps the waits of a short loop better than those of a long one. */
static size_t take_events(dhi_etdump_scan *scan, size_t room, dhi_etdump_batch *batch) {
    enum { MOST = 32, AHEAD = 4096 };
    dhi_flat *flat = &scan->flat;
    dhi_flat_table profiles[MOST];
    size_t found = 0;
    size_t count = scan->events.count - scan->next_event;
    count = count < room ? count : room;
    count = count < MOST ? count : MOST;
    for (size_t i = 0; i < count; i++) {
        dhi_flat_table event = dhi_flat_table_at(flat, scan->events, scan->next_event + i);
        /* The runtime writes backwards, which a processor does not foresee. */
        dhi_cursor_prefetch(&flat->cursor, (uint64_t)event.at - AHEAD);
        profiles[found] = dhi_flat_child(flat, event, EVENT_PROFILE);
        found += profiles[found].at != 0; /* the others are debug and allocation events */
    }
    scan->next_event += count;
    for (size_t i = 0; i < found; i++) {
        dhi_timed_event *read = &batch->events[batch->count++];
        read_profile_event(flat, profiles[i], read);
        read->opens = scan->opens;
        scan->opens = DHI_SAME_BLOCK;
    }
    return count;
}

static uint64_t bytes_done(const dhi_etdump_scan *scan) {
    double share = scan->blocks.count ? (double)scan->next_block / (double)scan->blocks.count : 0;
    return scan->start + (uint64_t)((double)(scan->end - scan->start) * share);
}

bool dhi_etdump_fill(void *scan, void *batch) {
    /* A copy, since the original may share a cache line with what the other thread writes. */
    dhi_etdump_scan own = *(dhi_etdump_scan *)scan;
    dhi_etdump_batch *filled = batch;
    bool has_more = own.flat.cursor.status == DHM_OK;
    filled->count = 0;
    for (size_t room = DHI_COUNT(filled->events); has_more && room;) {
        if (own.next_event < own.events.count) {
            room -= take_events(&own, room, filled);
        } else {
            has_more = advance(&own);
            room--;
        }
        has_more &= own.flat.cursor.status == DHM_OK;
    }
    filled->at = own.events.at;
    filled->done = bytes_done(&own);
    *(dhi_etdump_scan *)scan = own;
    return has_more;
}
