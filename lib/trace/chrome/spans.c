/* Turns records into events, on one track a thread. */
#include "trace/chrome/dialect.h"

#include "base/number.h"

#include <xxhash.h>

enum { NS_DIGITS = 3, NS_IN_US = 1000 };

/* Identifiers are too short to repay a call of memcmp. */
static bool same_text(dhi_str a, dhi_str b) {
    if (!a.data || !b.data || a.size != b.size)
        return false;
    size_t same = 0;
    while (same < a.size && a.data[same] == b.data[same])
        same++;
    return same == a.size;
}

/* Copies "process/thread" into the reading's `label`. */
static bool keep_label(dhi_chrome *reading, dhi_str process, dhi_str thread) {
    reading->label.count = 0;
    if (!dhi_vec_reserve(&reading->label, process.size + 1 + thread.size))
        return false;
    char *label = reading->label.items;
    memcpy(label, process.data, process.size);
    label[process.size] = '/';
    memcpy(label + process.size + 1, thread.data, thread.size);
    reading->label.count = process.size + 1 + thread.size;
    return true;
}

/* 1 + the thread's position, or 0 when out of memory. */
static size_t intern_thread(dhi_chrome *reading) {
    dhi_str label = {reading->label.items, reading->label.count};
    dhi_slot *slot = dhi_table_put(&reading->threads_by_label, label.data, label.size, NULL);
    if (slot && !slot->number) {
        dhi_trace *trace = reading->trace;
        dhi_chrome_thread thread = {dhi_trace_thread(trace, label), dhi_trace_keep(trace, label)};
        if (thread.track == DHI_NONE || !thread.label)
            return 0;
        if (!dhi_str_starts(dhi_str_of(trace->tracks.items[thread.track]), thread.label))
            thread.label = NULL;
        if (dhi_vec_push(&reading->threads, thread))
            slot->number = reading->threads.count;
    }
    return slot ? slot->number : 0;
}

static dhi_str or_zero(dhi_str identifier) {
    return identifier.data ? dhi_json_whole(identifier) : dhi_str_of("0");
}

static dhi_chrome_thread *thread_of(dhi_chrome *reading, const dhi_chrome_record *record) {
    dhi_str process = or_zero(record->fields[DHI_CHROME_PROCESS]);
    dhi_str thread = or_zero(record->fields[DHI_CHROME_THREAD]);
    if (!same_text(thread, reading->last_thread.thread) ||
        !same_text(process, reading->last_thread.process)) {
        size_t number = keep_label(reading, process, thread) ? intern_thread(reading) : 0;
        if (!dhi_cursor_allocated(&reading->json.cursor, number != 0))
            return NULL;
        reading->last_thread.process = process;
        reading->last_thread.thread = thread;
        reading->last_thread.position = number - 1;
    }
    return &reading->threads.items[reading->last_thread.position];
}

/* Microseconds as nanoseconds. Nearly all are a few digits that cannot overflow. */
static inline bool parse_time(dhi_str text, uint64_t *ns, bool *negative) {
    enum { SAFE_DIGITS = 16 };
    uint64_t value = 0;
    size_t at = 0;
    for (; at < text.size && at < SAFE_DIGITS && dhi_is_digit(text.data[at]); at++)
        value = value * 10 + (uint64_t)(text.data[at] - '0');
    bool has_digits = at > 0;
    bool has_point = at < text.size && text.data[at] == '.';
    at += has_point;
    for (int i = 0; i < NS_DIGITS; i++) {
        bool has_digit = has_point && at < text.size && dhi_is_digit(text.data[at]);
        value = value * 10 + (has_digit ? (uint64_t)(text.data[at++] - '0') : 0);
    }
    *ns = value;
    *negative = false;
    return (has_digits && at == text.size) ||
           dhi_parse_scaled(dhi_str_trim(text), NS_DIGITS, ns, negative);
}

/* Microseconds that fit 64 bits, as nanoseconds modulo 2^64. */
static bool parse_wrapping(dhi_str text, uint64_t *ns, bool *negative) {
    size_t point = dhi_str_find(text, ".");
    uint64_t whole;
    uint64_t fraction = 0;
    bool ignored;
    if (!dhi_parse_scaled(dhi_str_first(text, point), 0, &whole, negative) ||
        (point != DHI_NOWHERE &&
         (!dhi_parse_scaled(dhi_str_from(text, point), NS_DIGITS, &fraction, &ignored) ||
          dhi_str_find(text, "e") != DHI_NOWHERE || dhi_str_find(text, "E") != DHI_NOWHERE)))
        return false;
    *ns = whole * NS_IN_US + fraction;
    return true;
}

static bool refuse_time(dhi_chrome *reading, const dhi_chrome_record *record, const char *key,
                        dhi_str text) {
    dhi_cursor *cursor = &reading->json.cursor;
    if (text.data)
        dhi_cursor_fail(cursor, dhi_cursor_place(cursor, text), DHM_ERROR_MALFORMED,
                        "\"%s\" must be microseconds such as 12.5, within 64 bits, not '%.*s'", key,
                        DHI_STR_ARGS(text));
    else
        dhi_cursor_fail(cursor, record->at, DHM_ERROR_MALFORMED, "this event has no \"%s\"", key);
    return false;
}

static bool read_start(dhi_chrome *reading, const dhi_chrome_record *record, uint64_t *start) {
    dhi_str text = record->fields[DHI_CHROME_START];
    bool negative;
    if (!parse_time(text, start, &negative)) {
        if (!parse_wrapping(dhi_str_trim(text), start, &negative))
            return refuse_time(reading, record, "ts", text);
        reading->wrapped = true;
    }
    reading->any_fraction |= *start % NS_IN_US != 0;
    reading->wrapped |= negative && *start;
    *start = negative ? 0 - *start : *start;
    return true;
}

/* Makes `key` the identifier in the argument that the option names, where the record has it. */
static bool identify(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site_key *key) {
    const char *argument = reading->trace->options.id_argument;
    bool is_string = false;
    dhi_str text =
        argument ? dhi_chrome_argument(&reading->json, record, argument, &is_string) : (dhi_str){0};
    if (!text.data)
        return false;
    int64_t number;
    *key = !is_string && dhi_parse_integer(dhi_json_whole(text), &number)
               ? dhi_site_numbered(number, reading->clock)
               : dhi_site_named(text, DHM_ID_STRING, reading->clock);
    reading->any_identifier = true;
    return true;
}

/* Returns DHI_NONE on a failure, and for an `E` that brings no identifier. */
static uint32_t site_of(dhi_chrome *reading, const dhi_chrome_record *record, uint32_t track,
                        bool is_end) {
    dhi_site_key key;
    bool identified = identify(reading, record, &key);
    if (!identified && is_end)
        return DHI_NONE;
    if (!identified)
        key = dhi_site_named(dhi_chrome_site_name(reading, record), DHM_ID_NONE, reading->clock);
    key.track = track;
    bool added;
    uint32_t number = dhi_trace_site(reading->trace, &key, &added);
    if (number == DHI_NONE) {
        dhi_cursor_allocated(&reading->json.cursor, false);
    } else if (added && !identified) {
        dhi_site *site = &reading->trace->sites.items[number];
        site->untyped = true; /* a name is always a string */
        dhi_chrome_describe_site(reading, record, site);
    }
    return number;
}

static void add_complete(dhi_chrome *reading, const dhi_chrome_record *record) {
    dhi_str text = record->fields[DHI_CHROME_DURATION];
    uint64_t duration = 0;
    bool negative = false;
    if (text.data && !parse_time(text, &duration, &negative)) {
        refuse_time(reading, record, "dur", text);
        return;
    }
    if (!text.data || (negative && duration)) {
        reading->oddities[DHI_CHROME_NO_DURATION]++;
        return;
    }
    reading->any_complete = true;
    reading->any_fraction |= duration % NS_IN_US != 0;
    uint64_t start;
    const dhi_chrome_thread *thread = thread_of(reading, record);
    if (thread && read_start(reading, record, &start))
        dhi_chrome_review_event(
            reading, record,
            dhi_trace_add_event(reading->trace, &reading->json.cursor, reading->run,
                                site_of(reading, record, thread->track, false), start, duration));
}

static void add_mark(dhi_chrome *reading, const dhi_chrome_record *record, bool ends) {
    dhi_cursor *cursor = &reading->json.cursor;
    dhi_chrome_thread *thread = thread_of(reading, record);
    dhi_str name = record->fields[DHI_CHROME_NAME];
    dhi_chrome_mark mark = {.name = name.size ? (uint32_t)XXH3_64bits(name.data, name.size) | 1 : 0,
                            .ends = ends};
    if (!thread || !read_start(reading, record, &mark.time))
        return;
    mark.order = (uint32_t)thread->marks.count;
    mark.subject = site_of(reading, record, thread->track, ends);
    if (!ends) {
        dhi_trace_add_event(reading->trace, cursor, reading->run, mark.subject, mark.time, 0);
        mark.subject = (uint32_t)reading->trace->events.count - 1;
    }
    dhi_cursor_allocated(cursor, dhi_vec_push(&thread->marks, mark));
}

static void name_thread(dhi_chrome *reading, const dhi_chrome_record *record) {
    dhi_str name = dhi_str_trim(dhi_chrome_argument(&reading->json, record, "name", NULL));
    dhi_chrome_thread *thread = name.size ? thread_of(reading, record) : NULL;
    if (!thread)
        return;
    thread->name = dhi_trace_keep(reading->trace, name);
    dhi_cursor_allocated(&reading->json.cursor, thread->name != NULL);
}

void dhi_chrome_add(dhi_chrome *reading, const dhi_chrome_record *record) {
    dhi_str phase = record->fields[DHI_CHROME_PHASE];
    phase = phase.size > 1 ? dhi_str_trim(phase) : phase;
    int letter = phase.size == 1 ? phase.data[0] : 0;
    reading->oddities[DHI_CHROME_REPEATED_KEY] += record->conflicts;
    if (letter == 'X' || letter == 'x')
        add_complete(reading, record);
    else if (letter == 'B' || letter == 'E')
        add_mark(reading, record, letter == 'E');
    else if (letter == 'b' || letter == 'S')
        reading->oddities[DHI_CHROME_ASYNCHRONOUS]++;
    else if (letter == 'M' && dhi_str_is(record->fields[DHI_CHROME_NAME], "thread_name"))
        name_thread(reading, record);
    else if (!letter && record->fields[DHI_CHROME_START].data)
        reading->oddities[DHI_CHROME_NO_PHASE]++;
}

/* Differences survive wrapping, so the earliest start becomes zero. */
static void move_origin(dhi_chrome *reading) {
    dhi_trace *trace = reading->trace;
    uint64_t origin = trace->events.items[reading->first_event].start;
    for (size_t i = reading->first_event; i < trace->events.count; i++)
        if (trace->events.items[i].start - origin > INT64_MAX)
            origin = trace->events.items[i].start;
    for (size_t i = reading->first_event; i < trace->events.count; i++)
        trace->events.items[i].start -= origin;
    for (size_t i = 0; i < reading->threads.count; i++)
        for (size_t j = 0; j < reading->threads.items[i].marks.count; j++) {
            uint64_t *time = &reading->threads.items[i].marks.items[j].time;
            *time = *time - origin > INT64_MAX ? 0 : *time - origin;
        }
}

static void name_tracks(dhi_chrome *reading) {
    dhi_trace *trace = reading->trace;
    for (size_t i = 0; i < reading->threads.count; i++) {
        const dhi_chrome_thread *thread = &reading->threads.items[i];
        if (!thread->name || !thread->label)
            continue;
        const char *name = dhi_arena_printf(&trace->arena, "%s %s", thread->label, thread->name);
        if (!dhi_cursor_allocated(&reading->json.cursor, name != NULL))
            return;
        trace->tracks.items[thread->track] = name;
    }
    for (size_t i = 0; i < trace->sites.count; i++) {
        dhi_site *site = &trace->sites.items[i];
        if (site->key.clock == reading->clock)
            site->what.track = trace->tracks.items[site->key.track];
    }
}

void dhi_chrome_finish_clock_and_tracks(dhi_chrome *reading) {
    if (reading->wrapped && reading->trace->events.count > reading->first_event)
        move_origin(reading);
    if (!reading->any_fraction)
        reading->trace->runs.items[reading->run].resolution = NS_IN_US;
    name_tracks(reading);
}
