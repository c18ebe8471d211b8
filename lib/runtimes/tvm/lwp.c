/* Hexagon's lightweight profiler: a record on entering and on leaving each function or loop. It
 * records only a section's first executions, and counts the rest.
 *
 * If a loop ran 1000 times, and the 100 that were recorded took 5000 cycles, it becomes one
 * event of 50000 cycles that is marked as an estimate. */
#include "base/number.h"
#include "runtimes/tvm/tvm.h"
#include "trace/reader.h"
#include "trace/repairs.h"

#include <inttypes.h>

typedef struct section {
    int64_t id;
    struct section *parent; /* around its first execution */
    uint64_t recorded, cycles, executions;
    bool is_open;
    bool is_summed; /* one event stands for all its executions */
    uint32_t event; /* its latest, or DHI_NONE */
} section;

typedef struct execution {
    section *section;
    size_t parent; /* an earlier execution, or DHI_NOWHERE */
    uint64_t start, cycles;
    bool ended;
} execution;

typedef struct lwp_reader {
    dhi_trace *trace;
    dhi_json json;
    dhi_table sections;            /* by id */
    DHI_VEC(execution) executions; /* in order of entry */
    size_t innermost;              /* the open execution, or DHI_NOWHERE */
    DHI_VEC(uint32_t) loop_counts;
    size_t unended, scaled;
} lwp_reader;

static bool recognises(const dhi_input *input) {
    enum { REACH = 1 << 16 };
    dhi_json json = dhi_json_lenient(dhi_cursor_text(input, NULL));
    if (!dhi_json_seek(&json))
        return false;
    dhi_str start = dhi_str_first(dhi_cursor_rest(&json.cursor), REACH);
    return dhi_json_has_key(&json, "loop_counts", REACH) ||
           (dhi_json_has_key(&json, "entries", REACH) &&
            dhi_str_find(start, "\"cyc\"") != DHI_NOWHERE);
}

static uint64_t read_unsigned(dhi_json *json, uint64_t largest) {
    size_t at = json->cursor.at;
    dhi_str text = dhi_json_scalar(json);
    uint64_t value = 0;
    bool negative;
    uint64_t thousandths = 0;
    bool has_fraction = dhi_parse_scaled(text, 3, &thousandths, &negative) && thousandths % 1000;
    if (has_fraction || !dhi_parse_scaled(text, 0, &value, &negative) || negative ||
        value > largest)
        dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                        "a whole number from 0 to %" PRIu64 " is expected, not '%.*s'", largest,
                        DHI_STR_ARGS(text));
    return value;
}

static section *section_of(lwp_reader *reading, int64_t id) {
    dhi_slot *slot = dhi_table_put(&reading->sections, &id, sizeof id, NULL);
    if (slot && !slot->pointer) {
        section made = {.id = id, .event = DHI_NONE};
        if (reading->innermost != DHI_NOWHERE)
            made.parent = reading->executions.items[reading->innermost].section;
        slot->pointer = dhi_arena_copy(&reading->sections.arena, &made, 1, sizeof made);
    }
    return slot ? slot->pointer : NULL;
}

static void leave(lwp_reader *reading, section *left, uint64_t cycle, size_t at) {
    execution *open = &reading->executions.items[reading->innermost];
    if (open->section != left)
        dhi_cursor_fail(&reading->json.cursor, at, DHM_ERROR_MALFORMED,
                        "id %" PRId64 " ends while id %" PRId64 " is open inside it; records of "
                        "parallel loops cannot be paired",
                        left->id, open->section->id);
    else if (cycle < open->start)
        dhi_cursor_fail(&reading->json.cursor, at, DHM_ERROR_MALFORMED,
                        "id %" PRId64 " ends before it starts", left->id);
    open->cycles = cycle - open->start;
    open->ended = true;
    left->recorded++;
    left->cycles = dhi_add_capped(left->cycles, open->cycles);
    left->is_open = false;
    reading->innermost = open->parent;
}

static void add_record(lwp_reader *reading, int64_t id, uint64_t cycle, size_t at) {
    section *met = section_of(reading, id);
    if (!dhi_cursor_allocated(&reading->json.cursor, met != NULL) || !met)
        return;
    if (met->is_open) {
        leave(reading, met, cycle, at);
        return;
    }
    execution entered = {.section = met, .parent = reading->innermost, .start = cycle};
    reading->innermost = reading->executions.count;
    met->is_open = true;
    dhi_cursor_allocated(&reading->json.cursor, dhi_vec_push(&reading->executions, entered));
}

static void read_entry(lwp_reader *reading) {
    dhi_json *json = &reading->json;
    size_t at = json->cursor.at;
    uint64_t id = 0;
    uint64_t cycle = 0;
    int ids = 0;
    int cycles = 0;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (dhi_str_is_nocase(key, "id") && !ids++)
            id = read_unsigned(json, UINT32_MAX);
        else if (dhi_str_is_nocase(key, "cyc") && !cycles++)
            cycle = read_unsigned(json, UINT64_MAX);
        else
            dhi_json_skip(json);
    }
    if (ids != 1 || cycles != 1)
        dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                        "an entry needs one \"id\" and one \"cyc\"");
    if (json->cursor.status == DHM_OK)
        add_record(reading, (int64_t)id, cycle, at);
}

static void read_loop_count(lwp_reader *reading) {
    uint32_t count = (uint32_t)read_unsigned(&reading->json, UINT32_MAX);
    dhi_cursor_allocated(&reading->json.cursor, dhi_vec_push(&reading->loop_counts, count));
}

static void read_document(lwp_reader *reading) {
    dhi_json *json = &reading->json;
    int entry_lists = 0;
    int count_lists = 0;
    dhi_json_seek(json);
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        bool is_entries = dhi_str_is_nocase(key, "entries");
        if (!is_entries && !dhi_str_is_nocase(key, "loop_counts")) {
            dhi_json_skip(json);
            continue;
        }
        entry_lists += is_entries;
        count_lists += !is_entries;
        if (dhi_json_array(json))
            while (dhi_json_item(json))
                is_entries ? read_entry(reading) : read_loop_count(reading);
    }
    if (entry_lists != 1 || count_lists != 1)
        dhi_cursor_fail(&json->cursor, 0, DHM_ERROR_MALFORMED,
                        "one \"entries\" and one \"loop_counts\" are expected");
}

/* A sum cannot be shared out among the executions around it, so those become a sum too. */
static void choose_sums(lwp_reader *reading) {
    for (size_t i = 0; i < reading->executions.count; i++) {
        section *one = reading->executions.items[i].section;
        uint64_t counted = (uint64_t)one->id < reading->loop_counts.count
                               ? reading->loop_counts.items[one->id]
                               : 0;
        one->executions = counted > one->recorded ? counted : one->recorded;
        if (one->executions == one->recorded)
            continue;
        for (; one && !one->is_summed; one = one->parent)
            one->is_summed = true;
    }
}

/* Cycles × executions ÷ recorded, rounded down. Both counts fit 32 bits. */
static uint64_t scaled_cycles(const section *one) {
    uint64_t recorded = one->recorded;
    uint64_t executions = one->executions;
    if (!recorded)
        return 0;
    uint64_t mean = one->cycles / recorded;
    if (mean && executions > UINT64_MAX / mean)
        return UINT64_MAX;
    return dhi_add_capped(mean * executions, one->cycles % recorded * executions / recorded);
}

static uint32_t site_of(lwp_reader *reading, const section *one) {
    dhi_trace *trace = reading->trace;
    uint32_t clock =
        dhi_trace_clock(trace, (dhi_clock){.name = "Hexagon", .unit = DHM_UNIT_CYCLES});
    dhi_site_key key = dhi_site_numbered(one->id, clock);
    bool added;
    uint32_t number = dhi_trace_site(trace, &key, &added);
    if (number == DHI_NONE)
        return DHI_NONE;
    dhm_attribution *what = &trace->sites.items[number].what;
    if (one->is_summed && one->executions > 1)
        what->kind = DHM_EVENT_AGGREGATE;
    what->estimate |= one->executions > one->recorded;
    return number;
}

static void add_event(lwp_reader *reading, uint32_t run, const execution *one) {
    dhi_trace *trace = reading->trace;
    section *own = one->section;
    reading->unended += !one->ended;
    if (!one->ended || (own->is_summed && own->event != DHI_NONE)) {
        own->event = own->is_summed ? own->event : DHI_NONE;
        return;
    }
    dhi_event *event =
        dhi_trace_add_event(trace, &reading->json.cursor, run, site_of(reading, own), one->start,
                            own->is_summed ? scaled_cycles(own) : one->cycles);
    if (!event)
        return;
    if (one->parent != DHI_NOWHERE)
        event->parent = reading->executions.items[one->parent].section->event;
    own->event = (uint32_t)trace->events.count - 1;
    reading->scaled += own->executions > own->recorded;
    uint32_t weight = own->is_summed ? (uint32_t)own->executions : 1;
    dhi_trace_annotate(trace, &reading->json.cursor, event, weight, (dhi_str){0});
}

static dhm_status warn_of_losses(lwp_reader *reading, const char *file, dhm_error *error) {
    if (reading->unended)
        DHI_TRY(dhi_trace_warn(reading->trace, error,
                               "%s: executions left out because they never end, as when the "
                               "profiler's buffer is full: %zu",
                               file, reading->unended));
    if (!reading->scaled)
        return DHM_OK;
    return dhi_trace_warn(reading->trace, error,
                          "%s: ids that ran more often than was recorded, whose cycles are scaled "
                          "to their loop counts: %zu",
                          file, reading->scaled);
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    lwp_reader reading = {.trace = trace,
                          .json = dhi_json_lenient(dhi_cursor_text(input, error)),
                          .innermost = DHI_NOWHERE};
    dhi_cursor *cursor = &reading.json.cursor;
    uint32_t run = dhi_tvm_add_run(trace);
    if (dhi_cursor_allocated(cursor, run != DHI_NONE))
        read_document(&reading);
    choose_sums(&reading);
    for (size_t i = 0; i < reading.executions.count && cursor->status == DHM_OK; i++)
        add_event(&reading, run, &reading.executions.items[i]);
    dhi_warn_of_repairs(trace, &reading.json);
    free(reading.executions.items);
    free(reading.loop_counts.items);
    dhi_table_free(&reading.sections);
    dhi_json_release(&reading.json);
    return cursor->status == DHM_OK ? warn_of_losses(&reading, input->name, error) : cursor->status;
}

const dhi_reader dhi_tvm_lwp_reader = {"tvm-lwp", "TVM Hexagon lwp.json", DHI_TRY_BY_OPENING,
                                       recognises, read_file};
