/* The JSON that Arm NN's profiler prints, alone or among the lines of a log. Each root is found by
 * its key, which passes over the log and over the layers' details, which may not be JSON at all. */
#include "runtimes/armnn/sites.h"
#include "runtimes/armnn/tree.h"
#include "trace/reader.h"
#include "trace/repairs.h"

typedef struct json_reader {
    dhi_armnn_tree tree;
    dhi_armnn_sites sites;
    dhi_trace *trace;
    dhi_table starts; /* of the runs so far -> 1 + the root that had it */
    size_t roots;

    /* Of the root in hand. */
    bool loading;
    size_t repeated;    /* leading runs that an earlier print had too */
    uint32_t first_run; /* the run of the first value after those */
    bool gpu_timed;
    bool gpu_busy; /* kernels are queued that the host has not waited for */
} json_reader;

/* An event's occurrences, which lie side by side in the trace. */
typedef struct holder {
    size_t first, count;
    uint32_t workload; /* the site of the workload that it is or lies in, or DHI_NONE */
    bool restates;     /* its time is counted elsewhere */
} holder;

static const char *const roots[] = {"inference_measurements", "loaded_network_measurements",
                                    "optimize_measurements"};

/* Moves past the next root's key and colon. */
static bool find_root(dhi_cursor *cursor, dhi_str *key) {
    for (size_t quote; (quote = dhi_str_find(dhi_cursor_rest(cursor), "\"")) != DHI_NOWHERE;) {
        dhi_cursor_take(cursor, quote + 1);
        dhi_str rest = dhi_str_first(dhi_cursor_rest(cursor), 96);
        for (size_t i = 0; i < DHI_COUNT(roots); i++) {
            if (!dhi_str_starts(rest, roots[i]))
                continue;
            *key = dhi_str_first(rest, dhi_str_find(rest, "\""));
            dhi_str colon = dhi_str_trim(dhi_str_from(rest, key->size + 1));
            if (dhi_str_starts(colon, ":"))
                return dhi_cursor_take(cursor, (size_t)(colon.data - rest.data) + 1).size > 0;
        }
    }
    return false;
}

/* Another system's trace may well have an event called ArmNN, so the key must open an object. */
static bool recognises(const dhi_input *input) {
    dhi_str rest = dhi_input_text(input);
    for (size_t at; (at = dhi_str_find(rest, "\"ArmNN\"")) != DHI_NOWHERE;) {
        rest = dhi_str_from(rest, at + strlen("\"ArmNN\""));
        dhi_str value = dhi_str_trim(dhi_str_first(rest, 64));
        if (dhi_str_strip_prefix(&value, ":") && dhi_str_starts(dhi_str_trim(value), "{"))
            return true;
    }
    return false;
}

static bool is_gpu_kernel(const dhi_armnn_node *node) {
    return node->is_kernel && dhi_str_starts(node->label, "OpenCl");
}

static bool queues_kernels(const dhi_armnn_node *node) {
    for (size_t i = 0; i < node->child_count; i++)
        if (is_gpu_kernel(&node->children[i]))
            return true;
    return false;
}

/* Notes whether any layer runs on OpenCL, and whether any of its kernels has a time. */
static void survey_gpu(const dhi_armnn_tree *tree, const dhi_armnn_node *node, bool *used,
                       bool *timed) {
    *used |= dhi_same(dhi_armnn_read_label(node->label).backend, "GpuAcc");
    for (size_t i = 0; is_gpu_kernel(node) && i < node->durations.count; i++)
        *timed |= tree->values.items[node->durations.first + i] > 0;
    for (size_t i = 0; i < node->child_count; i++)
        survey_gpu(tree, &node->children[i], used, timed);
}

/* On OpenCL the host only queues a layer's kernels, and the next copy waits for them all. So the
 * kernels hold the time, and both of those restate it. A Neon kernel restates its workload's. */
static dhm_event_kind kind_of(json_reader *reading, const dhi_armnn_node *node,
                              const holder *parent, dhi_armnn_role role) {
    if (is_gpu_kernel(node) && reading->gpu_timed)
        return DHM_EVENT_DURATION;
    bool queues = reading->gpu_timed && queues_kernels(node);
    bool waits = reading->gpu_busy && role == DHI_ARMNN_COPY;
    reading->gpu_busy = queues || (reading->gpu_busy && !waits);
    if (queues || waits || node->is_kernel || parent->restates)
        return DHM_EVENT_SUMMARY;
    return node->starts.count >= node->durations.count ? DHM_EVENT_SPAN : DHM_EVENT_DURATION;
}

static size_t add_events(json_reader *reading, const dhi_armnn_node *node, uint32_t site,
                         const holder *parent) {
    const uint64_t *values = reading->tree.values.items;
    size_t added = 0;
    for (size_t i = reading->repeated; i < node->durations.count && added < parent->count; i++) {
        uint32_t outer =
            parent->first == DHI_NOWHERE ? DHI_NONE : (uint32_t)(parent->first + added);
        uint64_t start = i < node->starts.count ? values[node->starts.first + i] : 0;
        dhi_event *event = dhi_trace_add_event(reading->trace, &reading->tree.json.cursor,
                                               reading->first_run + (uint32_t)added, site, start,
                                               values[node->durations.first + i]);
        if (!event)
            break;
        event->parent = outer;
        added++;
    }
    return added;
}

/* Arm NN deals later inferences' events out by position, whatever their labels. */
static void check_counts(json_reader *reading, const dhi_armnn_node *node) {
    dhi_cursor *cursor = &reading->tree.json.cursor;
    size_t most = node->durations.count;
    for (size_t i = 0; i < node->child_count && cursor->status == DHM_OK; i++) {
        const dhi_armnn_node *child = &node->children[i];
        if (child->durations.count > node->durations.count || !child->durations.count)
            dhi_cursor_fail(cursor, child->place, DHM_ERROR_MALFORMED,
                            "%.*s has %zu times, but the event around it has %zu",
                            DHI_STR_ARGS(child->label), child->durations.count,
                            node->durations.count);
        else if (i && child->durations.count < most && !child->is_kernel && !reading->loading)
            dhi_warn_while_reading(reading->trace, cursor,
                                   "%s: the inferences differ in their events, so Arm NN may "
                                   "have listed later times under the wrong labels; its text "
                                   "event log keeps them apart",
                                   cursor->file);
        most = child->is_kernel ? 0 : child->durations.count;
    }
}

/* `timed` is the nearest event around the node whose time counts. */
static void add_node(json_reader *reading, const dhi_armnn_node *node, const holder *parent,
                     const holder *timed) {
    dhi_armnn_role role = dhi_armnn_read_label(node->label).role;
    bool on_gpu = is_gpu_kernel(node) && reading->gpu_timed;
    const char *track = on_gpu ? "OpenCL" : "host";
    dhi_armnn_event event = {.label = node->label,
                             .track = reading->gpu_timed ? track : NULL,
                             .kind = kind_of(reading, node, parent, role),
                             .is_inference = parent->first == DHI_NOWHERE && !reading->loading,
                             .numbered = node->numbered,
                             .workload = parent->workload};
    uint32_t site = dhi_armnn_next_site(&reading->sites, &event);
    holder own = {reading->trace->events.count, 0, parent->workload,
                  event.kind == DHM_EVENT_SUMMARY};
    own.count = add_events(reading, node, site, on_gpu ? timed : parent);
    if (own.workload == DHI_NONE && role == DHI_ARMNN_WORKLOAD)
        own.workload = site;
    check_counts(reading, node);
    for (size_t i = 0; i < node->child_count && reading->tree.json.cursor.status == DHM_OK; i++) {
        /* A kernel has no start of its own, so it is shown where it was queued. */
        dhi_armnn_node child = node->children[i];
        child.starts = child.is_kernel ? node->starts : child.starts;
        add_node(reading, &child, &own, own.restates ? timed : &own);
    }
}

/* A profiler that prints again repeats all that it has recorded. */
static dhm_status count_repeated(json_reader *reading, const dhi_armnn_node *root) {
    reading->repeated = 0;
    reading->roots++;
    for (size_t i = 0; i < root->starts.count && i < root->durations.count; i++) {
        const uint64_t key[] = {reading->tree.values.items[root->starts.first + i],
                                reading->tree.values.items[root->durations.first + i]};
        dhi_slot *slot = dhi_table_put(&reading->starts, key, sizeof key, NULL);
        DHI_TRY(dhi_allocated(slot, reading->tree.json.cursor.error));
        slot->number = slot->number ? slot->number : reading->roots;
        reading->repeated += reading->repeated == i && slot->number != reading->roots;
    }
    return DHM_OK;
}

static void add_root(json_reader *reading, const dhi_armnn_node *root) {
    dhi_cursor *cursor = &reading->tree.json.cursor;
    if (!dhi_cursor_check(cursor, count_repeated(reading, root)))
        return;
    reading->loading = !dhi_str_starts(root->label, roots[0]);
    reading->first_run = (uint32_t)reading->trace->runs.count;
    holder outside = {DHI_NOWHERE, root->durations.count - reading->repeated, DHI_NONE, false};
    dhi_run run = {.nesting = DHI_NEST_GIVEN, .loading = reading->loading};
    for (size_t i = 0; i < outside.count; i++)
        if (!dhi_cursor_allocated(cursor, dhi_trace_add_run(reading->trace, run) != DHI_NONE))
            return;
    bool uses_gpu = false;
    reading->gpu_timed = reading->gpu_busy = false;
    survey_gpu(&reading->tree, root, &uses_gpu, &reading->gpu_timed);
    if (uses_gpu && !reading->gpu_timed && !reading->loading)
        dhi_warn_while_reading(reading->trace, cursor,
                               "%s: the OpenCL kernel timers are absent or zero, "
                               "so GpuAcc's layers show only the time to queue "
                               "them; turn on GPU profiling",
                               cursor->file);
    dhi_armnn_start_run(&reading->sites);
    add_node(reading, root, &outside, &outside);
}

static dhm_status read_roots(json_reader *reading, const dhi_input *input) {
    dhi_cursor *cursor = &reading->tree.json.cursor;
    for (dhi_str key; find_root(cursor, &key);) {
        reading->tree.values.count = 0;
        dhi_armnn_node root = dhi_armnn_read_tree(&reading->tree, key);
        if (cursor->status == DHM_OK)
            add_root(reading, &root);
        dhi_trace_progress(reading->trace, input, cursor->at);
    }
    if (!reading->roots)
        dhi_cursor_fail(cursor, 0, DHM_ERROR_MALFORMED,
                        "there is no \"%s\" in it; Arm NN prints events only where profiling is on",
                        roots[0]);
    dhi_warn_of_repairs(reading->trace, &reading->tree.json);
    DHI_TRY(cursor->status);
    return reading->tree.localised ? dhi_armnn_warn_of_locale(reading->trace, cursor) : DHM_OK;
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    json_reader reading = {.tree.json = dhi_json_lenient(dhi_cursor_text(input, error)),
                           .sites.trace = trace,
                           .trace = trace};
    dhm_status status = read_roots(&reading, input);
    dhi_armnn_tree_free(&reading.tree);
    dhi_table_free(&reading.sites.seen);
    dhi_table_free(&reading.starts);
    return status;
}

const dhi_reader dhi_armnn_json_reader = {"armnn-json", "Arm NN JSON", DHI_TRY_BY_SEARCH,
                                          recognises, read_file};
