/* ExecuTorch's ETDump: a FlatBuffer of blocks of events, each written as it ends. */
#include "runtimes/executorch/etdump.h"

#include "runtimes/executorch/etdump_schema.h"

typedef struct dump {
    dhi_flat flat;
    dhi_trace *trace;
    uint32_t clock;
    uint32_t run, load; /* the open ones, or DHI_NONE */
    bool executing;     /* within a Method::execute, and not stepping */
    bool has_called;    /* the open run has finished an instruction */
    bool has_whole_run;
    uint32_t previous;       /* the site of the event before, or DHI_NONE */
    DHI_VEC(size_t) wrapped; /* the block's events that a 32-bit counter may have wrapped in */
    size_t backwards;        /* events that end before they start */
    size_t failed_runs;
    bool is_damaged;
} dump;

/* A method that is run an instruction at a time logs this around each, and no Method::execute. */
#define STEP "Method::step"

static void classify(dhi_site *site) {
    static const struct {
        const char *name;
        dhi_role role;
    } roles[] = {{"OPERATOR_CALL", DHI_ROLE_KERNEL_CALL},
                 {"DELEGATE_CALL", DHI_ROLE_DELEGATE_CALL},
                 {"JF_CALL", DHI_ROLE_JUMP},
                 {"MOVE_CALL", DHI_ROLE_MOVE},
                 {"FREE_CALL", DHI_ROLE_FREE}};
    if (site->key.id_kind != DHM_ID_NONE)
        return;
    dhi_str name = dhi_str_of(site->what.name);
    if (site->key.instruction == DHI_NONE) {
        site->role = dhi_str_is(name, "Method::execute") ? DHI_ROLE_RUN : DHI_ROLE_WORK;
        site->decided = dhi_str_is(name, STEP);
        if (site->decided)
            site->what.match = DHM_MATCH_OVERHEAD;
        return;
    }
    for (size_t i = 0; i < DHI_COUNT(roles); i++)
        if (dhi_str_is(name, roles[i].name))
            site->role = roles[i].role;
    if (dhi_str_strip_prefix(&name, "native_call_"))
        site->kernel = name.data;
}

static uint32_t site_of(dump *in, dhi_flat_table event) {
    dhi_flat *flat = &in->flat;
    dhi_site_key key = dhi_site_named(dhi_flat_string(flat, event, NAME), DHM_ID_NONE, in->clock);
    if (!key.name.size) {
        int32_t number = dhi_flat_i32(flat, event, INTEGER_ID, -1);
        key = number != -1 ? dhi_site_numbered(number, in->clock)
                           : dhi_site_named(dhi_flat_string(flat, event, STRING_ID), DHM_ID_STRING,
                                            in->clock);
    }
    /* Events outside any instruction carry chain -1, and instruction 0. */
    int32_t instruction = dhi_flat_i32(flat, event, INSTRUCTION, -1);
    if (dhi_flat_i32(flat, event, CHAIN, 0) >= 0 && instruction >= 0 &&
        !dhi_str_is(key.name, "Method::execute") && !dhi_str_is(key.name, STEP))
        key.instruction = (uint32_t)instruction;
    bool added;
    uint32_t site = dhi_trace_site(in->trace, &key, &added);
    if (added)
        classify(&in->trace->sites.items[site]);
    return site;
}

/* A kernel that EXECUTORCH_LIBRARY registered logs "namespace::op.overload" with no prefix. A
 * kernel's own scopes can be named so too, but only the kernel ends just before its call. */
static void note_custom_kernel(dump *in, const dhi_site *call) {
    dhi_site *last = in->previous == DHI_NONE ? NULL : &in->trace->sites.items[in->previous];
    if (call->role != DHI_ROLE_KERNEL_CALL || !last || last->kernel ||
        last->key.instruction != call->key.instruction || last->key.id_kind != DHM_ID_NONE)
        return;
    const char *scope = strstr(last->what.name, "::");
    if (scope && strchr(scope, '.') && !strpbrk(last->what.name, " ()"))
        last->kernel = last->what.name;
}

static uint32_t load_run(dump *in) {
    if (in->load == DHI_NONE)
        in->load =
            dhi_trace_add_run(in->trace, (dhi_run){.nesting = DHI_NEST_BY_END, .loading = true});
    return in->load;
}

/* A stepped method makes no block of its own, so a new run starts where instruction 0 recurs. */
static uint32_t run_of(dump *in, const dhi_site *site) {
    uint32_t instruction = site->key.instruction;
    bool is_step = site->decided; /* classify() decides no other site */
    bool ends_step = is_step && in->run != DHI_NONE;
    if (instruction == DHI_NONE && !in->executing && site->role != DHI_ROLE_RUN && !ends_step)
        return load_run(in);
    if (in->run == DHI_NONE || (!in->executing && instruction == 0 && in->has_called)) {
        in->run =
            dhi_trace_add_run(in->trace, (dhi_run){.nesting = DHI_NEST_BY_END, .unfinished = true});
        in->has_called = false;
    }
    uint32_t run = in->run;
    in->has_called |= site->role != DHI_ROLE_WORK;
    if (site->role == DHI_ROLE_RUN && run != DHI_NONE) {
        in->trace->runs.items[run].unfinished = false;
        in->has_whole_run = true;
        in->run = DHI_NONE;
        in->executing = false;
    }
    return run;
}

static uint64_t elapsed(dump *in, uint64_t start, uint64_t end) {
    if (end >= start)
        return end - start;
    if (start > UINT32_MAX) {
        in->backwards++;
        return 0;
    }
    dhi_cursor_allocated(&in->flat.cursor, dhi_vec_push(&in->wrapped, in->trace->events.count));
    return (uint32_t)(end - start);
}

/* An event cannot outlast the call or run that holds it, which is the next one to end. Where there
 * is none, it is allowed half the counter's range. */
static uint64_t longest_possible(const dhi_trace *trace, size_t position) {
    enum { FURTHEST = 1 << 16 };
    const dhi_event *event = &trace->events.items[position];
    dhi_role own = trace->sites.items[event->site].role;
    for (size_t i = 1; own != DHI_ROLE_RUN && i < FURTHEST && position + i < trace->events.count;
         i++) {
        const dhi_site *site = &trace->sites.items[event[i].site];
        bool holds = site->role == DHI_ROLE_RUN ||
                     (own == DHI_ROLE_WORK && site->role != DHI_ROLE_WORK &&
                      site->key.instruction == trace->sites.items[event->site].key.instruction);
        if (holds && event[i].run == event->run)
            return event[i].duration;
    }
    return INT32_MAX;
}

/* An end before the start is a wrapped 32-bit counter only where the time that this gives fits.
 * Outer events come later, and are decided first. */
static void judge_wraps(dump *in) {
    while (in->wrapped.count && in->flat.cursor.status == DHM_OK) {
        size_t position = in->wrapped.items[--in->wrapped.count];
        dhi_event *event = &in->trace->events.items[position];
        if (event->duration > longest_possible(in->trace, position)) {
            event->duration = 0;
            in->backwards++;
        }
    }
}

static void read_event(dump *in, dhi_flat_table event) {
    dhi_flat *flat = &in->flat;
    uint32_t site = site_of(in, event);
    uint32_t run = DHI_NONE;
    if (site != DHI_NONE) {
        note_custom_kernel(in, &in->trace->sites.items[site]);
        run = run_of(in, &in->trace->sites.items[site]);
    }
    in->previous = site;
    uint64_t start = dhi_flat_number(flat, event, START, 8, 0);
    uint64_t duration = elapsed(in, start, dhi_flat_number(flat, event, END, 8, 0));
    dhi_str metadata = dhi_flat_string(flat, event, METADATA);
    dhi_event *added = dhi_trace_add_event(in->trace, &flat->cursor, run, site, start, duration);
    if (added && metadata.size)
        dhi_trace_annotate(in->trace, &flat->cursor, added, 1, metadata);
}

static void read_block(dump *in, dhi_flat_table block) {
    dhi_flat *flat = &in->flat;
    in->executing = dhi_str_is(dhi_flat_string(flat, block, BLOCK_NAME), "Execute");
    in->is_damaged |= dhi_etdump_block_is_damaged(flat, block);
    in->run = in->load = in->previous = DHI_NONE;
    dhi_flat_vector events = dhi_flat_items(flat, block, BLOCK_EVENTS, 4);
    for (size_t i = 0; i < events.count && flat->cursor.status == DHM_OK; i++) {
        dhi_flat_table profile =
            dhi_flat_child(flat, dhi_flat_table_at(flat, events, i), EVENT_PROFILE);
        if (profile.at) /* the others are debug and allocation events */
            read_event(in, profile);
    }
    judge_wraps(in);
    in->failed_runs += in->executing && in->run != DHI_NONE;
}

/* The runtime lays blocks out last to first and other writers first to last, so the pages to let go
 * are those between the previous block and this one. */
static void note_progress(dump *in, const dhi_input *input, size_t *mark, size_t at,
                          uint64_t done) {
    const size_t stride = (size_t)8 << 20;
    size_t low = at < *mark ? at : *mark;
    size_t high = at < *mark ? *mark : at;
    if (high - low < stride)
        return;
    dhi_input_release(input, low, high);
    *mark = at;
    const dhm_profile_options *options = &in->trace->options;
    if (options->progress)
        options->progress(options->progress_context, input->name, done, input->size);
}

static dhm_status warn_of_oddities(const dump *in, const char *file, dhm_error *error) {
    if (in->is_damaged)
        DHI_TRY(dhi_trace_warn(in->trace, error,
                               "%s: " DHI_DAMAGED_DUMP "; profile with no debug buffer", file));
    if (in->backwards)
        DHI_TRY(dhi_trace_warn(in->trace, error,
                               "%s: %zu events end before they start, and count as 0", file,
                               in->backwards));
    /* Beside whole runs, one that broke off is left out later, with a warning of its own. */
    if (in->failed_runs &&
        (!in->has_whole_run || in->failed_runs > 1 || in->trace->options.keeps_cut_runs))
        DHI_TRY(dhi_trace_warn(
            in->trace, error,
            "%s: %zu runs have no Method::execute event, so they probably failed part way", file,
            in->failed_runs));
    return DHM_OK;
}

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

/* Reads the dump at byte `at`, and returns where it ends. */
static size_t read_dump(dump *in, const dhi_input *input, size_t at) {
    size_t end;
    dhi_flat_vector blocks = dhi_etdump_blocks(&in->flat, input, at, &end);
    size_t mark = at;
    for (size_t i = 0; i < blocks.count && in->flat.cursor.status == DHM_OK; i++) {
        dhi_flat_table block = dhi_flat_table_at(&in->flat, blocks, i);
        double done = (double)at + (double)(end - at) * (double)i / (double)blocks.count;
        note_progress(in, input, &mark, block.at, (uint64_t)done);
        read_block(in, block);
    }
    dhi_etdump_explain_failure(&in->flat.cursor, blocks);
    return end;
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

static dhm_status read_dumps(dump *in, const dhi_input *input, dhm_error *error) {
    dhi_str bytes = dhi_input_text(input);
    size_t end = 0;
    for (size_t at = 0; at != DHI_NOWHERE; at = dhi_etdump_next(bytes, end)) {
        end = read_dump(in, input, at);
        DHI_TRY(in->flat.cursor.status);
    }
    size_t last = bytes.size;
    while (last > end && !bytes.data[last - 1])
        last--;
    if (last > end)
        DHI_TRY(dhi_trace_warn(in->trace, error,
                               "%s: the %zu bytes after byte %zu are no ETDump, and are left out",
                               input->name, bytes.size - end, end));
    return warn_of_oddities(in, input->name, error);
}

dhm_status dhi_read_etdump(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dump in = {.flat = dhi_flat_over(dhi_cursor_binary(input, error)), .trace = trace};
    in.clock = dhi_trace_clock(
        trace, (dhi_clock){.name = "platform", .unit = DHM_UNIT_NS, .assumed = true});
    trace->graph_file = "the model's ETRecord";
    trace->has_program = true;
    trace->review_clocks = dhi_review_platform_clock;
    dhm_status status = read_dumps(&in, input, error);
    free(in.wrapped.items);
    return status;
}

bool dhi_is_etdump(const dhi_input *input) {
    return has_mark(dhi_input_text(input), 8) || has_mark(dhi_input_text(input), 4);
}

const dhi_reader dhi_etdump_reader = {"etdump", "ExecuTorch ETDump", DHI_TRY_BY_MARK, dhi_is_etdump,
                                      dhi_read_etdump};
