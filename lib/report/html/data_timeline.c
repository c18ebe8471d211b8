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
    dhi_timeline timeline;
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
static dhm_status find_cutoff(const dhi_timeline *timeline, size_t most, uint64_t *cutoff,
                              size_t *ties) {
    size_t count = timeline->run->count;
    *cutoff = 0;
    *ties = count;
    if (count <= most)
        return DHM_OK;
    uint64_t *lengths = dhi_calloc(count, sizeof *lengths);
    DHI_TRY(dhi_allocated(lengths, NULL));
    for (size_t i = 0; i < count; i++)
        lengths[i] = timeline->places[i].end - timeline->places[i].start;
    dhi_sort(lengths, count, sizeof *lengths, compare_descending);
    *cutoff = lengths[most];
    for (*ties = 0; *ties < most && lengths[most - 1 - *ties] == *cutoff;)
        ++*ties;
    free(lengths);
    return DHM_OK;
}

/* Each lane of the run, with how many rows it takes. */
static dhm_status write_lanes(writer *self) {
    const dhi_timeline *timeline = &self->timeline;
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&self->top_row, timeline->lanes.count), NULL));
    uint32_t rows = 0;
    dhi_puts(self->data->output, ",[");
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        const dhi_lane *lane = &timeline->lanes.items[i];
        self->top_row.items[i] = rows;
        if (lane->run != timeline->run || rows == MOST_ROWS)
            continue;
        uint32_t levels = lane->levels < MOST_ROWS - rows ? lane->levels : MOST_ROWS - rows;
        dhi_printf(self->data->output, "%s[%d,%" PRIu32 ",%" PRIu32, rows ? "," : "",
                   (int)lane->site->what.unit, levels, lane->number);
        dhi_data_text(self->data, lane->site->what.track);
        dhi_puts(self->data->output, "]");
        rows += levels;
    }
    dhi_puts(self->data->output, "]");
    return DHM_OK;
}

/* A crowd is a box of site 0, with its count where an event has its self time. */
static void flush_crowd(writer *self, uint32_t row) {
    crowd *waiting = &self->crowds[row];
    if (waiting->count)
        dhi_printf(self->data->output, ",0,%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",1,0",
                   row, waiting->start, waiting->end - waiting->start, waiting->count);
    waiting->count = 0;
}

static void join_crowd(crowd *waiting, const dhi_box *place) {
    if (!waiting->count++)
        waiting->start = place->start;
    waiting->end = place->end;
}

static dhm_status write_box(writer *self, uint32_t position, uint32_t row) {
    const dhi_event *event = dhi_timeline_event(&self->timeline, position);
    const dhi_box *place = &self->timeline.places[position];
    uint32_t *number = &self->number_of[event->site];
    if (!*number) {
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->sites, event->site), NULL));
        *number = (uint32_t)self->sites.count;
    }
    flush_crowd(self, row);
    const uint64_t box[] = {*number,         row,         place->start,
                            event->duration, event->self, place->measured};
    dhi_data_uints(self->data, box, DHI_COUNT(box));
    dhi_str bytes = dhi_event_metadata(self->timeline.trace, event);
    dhi_data_text(self->data, bytes.size > LONGEST_METADATA
                                  ? "(too long for this page; see dhmap events)"
                                  : dhi_spell_metadata(bytes, &self->metadata, self->data->output));
    return DHM_OK;
}

/* Ends with the count of the events that found no row. */
static dhm_status write_boxes(writer *self, uint64_t cutoff, size_t ties) {
    const dhi_timeline *timeline = &self->timeline;
    size_t left_out = 0;
    for (size_t i = 0; i < timeline->run->count; i++) {
        const dhi_box *place = &timeline->places[timeline->turns[i].event];
        if (place->lane == DHI_NONE)
            continue;
        uint32_t row = self->top_row.items[place->lane] + place->level;
        uint64_t length = place->end - place->start;
        if (row >= MOST_ROWS) {
            left_out++;
        } else if (length < cutoff || (length == cutoff && !ties)) {
            join_crowd(&self->crowds[row], place);
        } else {
            DHI_TRY(write_box(self, timeline->turns[i].event, row));
            ties -= length == cutoff;
        }
    }
    for (uint32_t row = 0; row < MOST_ROWS; row++)
        flush_crowd(self, row);
    dhi_printf(self->data->output, "],%zu]", left_out);
    return DHM_OK;
}

static dhm_status write_run(writer *self, const dhi_timed_run *timed, size_t most_events) {
    dhi_data *data = self->data;
    uint64_t cutoff;
    size_t ties;
    DHI_TRY(dhi_timeline_run(&self->timeline, timed->run));
    DHI_TRY(find_cutoff(&self->timeline, most_events, &cutoff, &ties));
    dhi_printf(data->output, "[%" PRIu32 ",%" PRIu64 ",%d", timed->run->number, timed->wall,
               timed->typical);
    dhi_data_text(data, dhi_scope_of(data->profile, timed->run->method)->title);
    DHI_TRY(write_lanes(self));
    dhi_printf(data->output, ",[%zu", timed->run->count);
    return write_boxes(self, cutoff, ties);
}

static void write_sites(writer *self) {
    dhi_data *data = self->data;
    dhi_puts(data->output, "\"sites\":[");
    for (size_t i = 0; i < self->sites.count; i++) {
        uint32_t site = self->sites.items[i];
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
    writer self = {.data = data, .number_of = dhi_calloc(trace->sites.count, sizeof(uint32_t))};
    dhm_status status =
        self.number_of ? dhi_timeline_start(&self.timeline, trace, false, NULL) : DHM_ERROR_MEMORY;
    dhi_puts(data->output, "\"timelines\":[");
    for (size_t i = 0; status == DHM_OK && i < count; i++) {
        dhi_puts(data->output, i ? ",\n" : "");
        status = write_run(&self, &runs[i], most_events);
    }
    dhi_puts(data->output, "],\n");
    if (status == DHM_OK)
        write_sites(&self);
    else
        dhi_output_no_memory(data->output);
    dhi_timeline_free(&self.timeline);
    free(self.number_of);
    free(self.sites.items);
    free(self.top_row.items);
    free(self.metadata.items);
}
