/* The chosen runs' events, as boxes in rows. */
#include "report/html/data.h"
#include "report/metadata.h"
#include "report/timeline.h"

#include <inttypes.h>

enum { MOST_ROWS = 500, LONGEST_METADATA = 200 };

/* Neighbours in a row that are too short to be kept one by one. */
typedef struct crowd {
    uint64_t start, end, count;
} crowd;

typedef struct writer {
    dhi_data *data;
    dhi_timeline layout;
    uint32_t *number_of;       /* by site: its position in `sites`, from 1; 0 while unused */
    DHI_VEC(uint32_t) sites;   /* those that the boxes use */
    DHI_VEC(uint32_t) top_row; /* by lane */
    dhi_spelling metadata;
    crowd crowds[MOST_ROWS];
} writer;

static int compare_descending(const void *a, const void *b) {
    return DHI_ORDER(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* Events longer than `*cutoff` are kept, and the first `*ties` of just that length. */
static bool find_cutoff(const dhi_timeline *layout, size_t most, uint64_t *cutoff, size_t *ties) {
    size_t count = layout->run->count;
    *cutoff = 0;
    *ties = count;
    if (count <= most)
        return true;
    uint64_t *lengths = dhi_calloc(count, sizeof *lengths);
    if (!lengths)
        return false;
    for (size_t i = 0; i < count; i++)
        lengths[i] = layout->places[i].end - layout->places[i].start;
    dhi_sort(lengths, count, sizeof *lengths, compare_descending);
    *cutoff = lengths[most];
    for (*ties = 0; *ties < most && lengths[most - 1 - *ties] == *cutoff;)
        ++*ties;
    free(lengths);
    return true;
}

/* Each lane of the run, with how many rows it takes. */
static bool write_lanes(writer *work) {
    const dhi_timeline *layout = &work->layout;
    if (!dhi_vec_reserve(&work->top_row, layout->lanes.count))
        return false;
    uint32_t rows = 0;
    dhi_puts(work->data->output, ",[");
    for (size_t i = 0; i < layout->lanes.count; i++) {
        const dhi_lane *lane = &layout->lanes.items[i];
        work->top_row.items[i] = rows;
        if (lane->run != layout->run || rows == MOST_ROWS)
            continue;
        uint32_t levels = lane->levels < MOST_ROWS - rows ? lane->levels : MOST_ROWS - rows;
        dhi_printf(work->data->output, "%s[%d,%" PRIu32 ",%" PRIu32, rows ? "," : "",
                   (int)lane->site->what.unit, levels, lane->number);
        dhi_data_text(work->data, lane->site->what.track);
        dhi_puts(work->data->output, "]");
        rows += levels;
    }
    dhi_puts(work->data->output, "]");
    return true;
}

/* A crowd is a box of site 0, with its count where an event has its self time. */
static void flush_crowd(writer *work, uint32_t row) {
    crowd *waiting = &work->crowds[row];
    if (waiting->count)
        dhi_printf(work->data->output, ",0,%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",1,0",
                   row, waiting->start, waiting->end - waiting->start, waiting->count);
    waiting->count = 0;
}

static void join_crowd(crowd *waiting, const dhi_box *place) {
    if (!waiting->count++)
        waiting->start = place->start;
    waiting->end = place->end;
}

static bool write_box(writer *work, uint32_t position, uint32_t row) {
    const dhi_event *event = dhi_timeline_event(&work->layout, position);
    const dhi_box *place = &work->layout.places[position];
    uint32_t *number = &work->number_of[event->site];
    if (!*number) {
        if (!dhi_vec_push(&work->sites, event->site))
            return false;
        *number = (uint32_t)work->sites.count;
    }
    flush_crowd(work, row);
    dhi_printf(work->data->output,
               ",%" PRIu32 ",%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%d", *number, row,
               place->start, event->duration, event->self, place->measured);
    dhi_str bytes = dhi_event_metadata(work->layout.trace, event);
    dhi_data_text(work->data, bytes.size > LONGEST_METADATA
                                  ? "(too long for this page; see dhmap events)"
                                  : dhi_spell_metadata(bytes, &work->metadata, work->data->output));
    return true;
}

/* Returns how many events found no row, or SIZE_MAX when out of memory. */
static size_t write_boxes(writer *work, uint64_t cutoff, size_t ties) {
    const dhi_timeline *layout = &work->layout;
    size_t left_out = 0;
    for (size_t i = 0; i < layout->run->count; i++) {
        const dhi_box *place = &layout->places[layout->turns[i].event];
        if (place->lane == DHI_NONE)
            continue;
        uint32_t row = work->top_row.items[place->lane] + place->level;
        uint64_t length = place->end - place->start;
        if (row >= MOST_ROWS)
            left_out++;
        else if (length < cutoff || (length == cutoff && !ties))
            join_crowd(&work->crowds[row], place);
        else if (write_box(work, layout->turns[i].event, row))
            ties -= length == cutoff;
        else
            return SIZE_MAX;
    }
    for (uint32_t row = 0; row < MOST_ROWS; row++)
        flush_crowd(work, row);
    return left_out;
}

static bool write_run(writer *work, const dhi_timed_run *timed, size_t most_events) {
    dhi_data *data = work->data;
    uint64_t cutoff;
    size_t ties;
    if (!dhi_timeline_run(&work->layout, timed->run) ||
        !find_cutoff(&work->layout, most_events, &cutoff, &ties))
        return false;
    dhi_printf(data->output, "[%" PRIu32 ",%" PRIu64 ",%d", timed->run->number, timed->wall,
               timed->typical);
    dhi_data_text(data, dhi_scope_of(data->profile, timed->run->method)->title);
    if (!write_lanes(work))
        return false;
    dhi_printf(data->output, ",[%zu", timed->run->count);
    size_t left_out = write_boxes(work, cutoff, ties);
    dhi_printf(data->output, "],%zu]", left_out);
    return left_out != SIZE_MAX;
}

static void write_sites(writer *work) {
    dhi_data *data = work->data;
    dhi_puts(data->output, "\"sites\":[");
    for (size_t i = 0; i < work->sites.count; i++) {
        uint32_t site = work->sites.items[i];
        const dhm_attribution *what = &data->profile->trace.sites.items[site].what;
        uint32_t row = data->ops->row_of[site];
        dhi_printf(data->output, "%s[%" PRId64 ",%" PRId64 ",%d", i ? "," : "",
                   row == DHI_NONE ? -1 : (int64_t)row, what->instruction, (int)what->match);
        dhi_data_text(data, dhi_readable_name(what));
        dhi_data_text(data, dhi_data_backend(data, site));
        dhi_puts(data->output, "]");
    }
    dhi_puts(data->output, "],\n");
}

void dhi_data_timelines(dhi_data *data, const dhi_timed_run *runs, size_t count,
                        size_t most_events) {
    const dhi_trace *trace = &data->profile->trace;
    writer work = {.data = data, .number_of = dhi_calloc(trace->sites.count, sizeof(uint32_t))};
    bool written = dhi_timeline_start(&work.layout, trace, false) && work.number_of;
    dhi_puts(data->output, "\"timelines\":[");
    for (size_t i = 0; written && i < count; i++) {
        dhi_puts(data->output, i ? ",\n" : "");
        written = write_run(&work, &runs[i], most_events);
    }
    dhi_puts(data->output, "],\n");
    if (written)
        write_sites(&work);
    else
        dhi_output_no_memory(data->output);
    dhi_timeline_free(&work.layout);
    free(work.number_of);
    free(work.sites.items);
    free(work.top_row.items);
    free(work.metadata.items);
}
