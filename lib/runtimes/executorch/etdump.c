/* ExecuTorch's ETDump: a FlatBuffer of blocks of events, each written as it ends. */
#include "runtimes/executorch/etdump.h"

#include "runtimes/executorch/etdump_scan.h"
#include "trace/parallel.h"

enum { USUAL_EVENT_SIZE = 64 };

typedef struct dump {
    dhi_cursor cursor;
    const dhi_input *input;
    size_t released_at; /* where pages were last let go */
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
} dump;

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
        site->decided = dhi_str_is(name, DHI_METHOD_STEP);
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

static uint32_t site_of(dump *in, const dhi_timed_event *event) {
    dhi_site_key key = event->id_kind == DHM_ID_INTEGER
                           ? dhi_site_numbered(event->number, in->clock)
                           : dhi_site_named(event->name, event->id_kind, in->clock);
    key.instruction = event->instruction;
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
    dhi_cursor_allocated(&in->cursor, dhi_vec_push(&in->wrapped, in->trace->events.count));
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
    while (in->wrapped.count && in->cursor.status == DHM_OK) {
        size_t position = in->wrapped.items[--in->wrapped.count];
        dhi_event *event = &in->trace->events.items[position];
        if (event->duration > longest_possible(in->trace, position)) {
            event->duration = 0;
            in->backwards++;
        }
    }
}

static void add_event(dump *in, const dhi_timed_event *event) {
    uint32_t site = site_of(in, event);
    uint32_t run = DHI_NONE;
    if (site != DHI_NONE) {
        note_custom_kernel(in, &in->trace->sites.items[site]);
        run = run_of(in, &in->trace->sites.items[site]);
    }
    in->previous = site;
    uint64_t duration = elapsed(in, event->start, event->end);
    dhi_event *added =
        dhi_trace_add_event(in->trace, &in->cursor, run, site, event->start, duration);
    if (added && event->metadata.size)
        dhi_trace_annotate(in->trace, &in->cursor, added, 1, event->metadata);
}

static void end_block(dump *in) {
    judge_wraps(in);
    in->failed_runs += in->executing && in->run != DHI_NONE;
    in->run = in->load = in->previous = DHI_NONE;
}

/* The runtime lays blocks out last to first and other writers first to last, so the pages to let go
 * are those between the previous place and this one. */
static void note_progress(dump *in, size_t at, uint64_t done) {
    const size_t stride = (size_t)8 << 20;
    size_t low = at < in->released_at ? at : in->released_at;
    size_t high = at < in->released_at ? in->released_at : at;
    if (high - low < stride)
        return;
    dhi_input_release(in->input, low, high);
    in->released_at = at;
    const dhm_profile_options *options = &in->trace->options;
    if (options->progress)
        options->progress(options->progress_context, in->input->name, done, in->input->size);
}

static bool add_batch(void *sink, const void *filled) {
    dump *in = sink;
    const dhi_etdump_batch *batch = filled;
    for (size_t i = 0; i < batch->count && in->cursor.status == DHM_OK; i++) {
        const dhi_timed_event *event = &batch->events[i];
        if (event->opens != DHI_SAME_BLOCK) {
            end_block(in);
            in->executing = event->opens == DHI_EXECUTE_BLOCK;
        }
        add_event(in, event);
    }
    note_progress(in, batch->at, batch->done);
    return in->cursor.status == DHM_OK;
}

static dhm_status warn_of_oddities(const dump *in, const char *file, dhm_error *error) {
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

static dhm_status warn_of_losses(const dhi_etdump_scan *scan, dhi_trace *trace, dhm_error *error) {
    dhi_str bytes = dhi_input_text(scan->input);
    size_t last = bytes.size;
    while (last > scan->end && !bytes.data[last - 1])
        last--;
    if (last > scan->end)
        DHI_TRY(dhi_trace_warn(trace, error,
                               "%s: the %zu bytes after byte %zu are no ETDump, and are left out",
                               scan->input->name, bytes.size - scan->end, scan->end));
    if (!scan->is_damaged)
        return DHM_OK;
    return dhi_trace_warn(trace, error, "%s: " DHI_DAMAGED_DUMP "; profile with no debug buffer",
                          scan->input->name);
}

static dhm_status read_dumps(dump *in, dhm_error *error) {
    dhm_error fault = {0}; /* the scan's own, since it may run on another thread */
    dhi_etdump_scan scan = dhi_etdump_scan_of(in->input, &fault);
    const dhi_relay relay = {sizeof(dhi_etdump_batch), dhi_etdump_fill, &scan, add_batch, in};
    if (!dhi_cursor_allocated(&in->cursor, dhi_relay_run(&relay, in->input->size)))
        return in->cursor.status;
    dhi_etdump_explain_failure(&scan.flat.cursor, scan.blocks);
    if (fault.status != DHM_OK && error)
        *error = fault;
    DHI_TRY(fault.status);
    end_block(in);
    DHI_TRY(warn_of_losses(&scan, in->trace, error));
    return warn_of_oddities(in, in->input->name, error);
}

dhm_status dhi_read_etdump(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dump in = {
        .cursor = dhi_cursor_binary(input, error), .input = input, .trace = trace, .run = DHI_NONE};
    in.clock = dhi_trace_clock(
        trace, (dhi_clock){.name = "platform", .unit = DHM_UNIT_NS, .assumed = true});
    trace->graph_file = "the model's ETRecord";
    trace->has_program = true;
    trace->review_clocks = dhi_review_platform_clock;
    dhi_trace_expect(trace, input->size / USUAL_EVENT_SIZE);
    dhm_status status = read_dumps(&in, error);
    free(in.wrapped.items);
    return status;
}

const dhi_reader dhi_etdump_reader = {"etdump",      "ExecuTorch ETDump", DHI_TRY_BY_MARK,
                                      dhi_is_etdump, dhi_read_etdump,     .ignores_map = true};
