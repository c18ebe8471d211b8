#include "runtimes/onnxruntime/dialect.h"

#include "trace/chrome/dialect.h"

#include <xxhash.h>

static void keep_argument(dhi_chrome *reading, const dhi_chrome_record *record, const char *name,
                          const char **kept) {
    dhi_str text = dhi_chrome_argument(&reading->json, record, name, NULL);
    if (!text.size)
        return;
    *kept = dhi_trace_keep(reading->trace, text);
    dhi_cursor_allocated(&reading->json.cursor, *kept != NULL);
}

enum { MOST_TENSORS = 16, MOST_AXES = 16 };

static const char *keep_dtype(dhi_trace *trace, dhi_str name) {
    static const char *const names[][2] = {{"float", "float32"},
                                           {"double", "float64"},
                                           {"MLFloat16", "float16"},
                                           {"BFloat16", "bfloat16"}};
    for (size_t i = 0; i < DHI_COUNT(names); i++)
        if (dhi_str_is(name, names[i][0]))
            return names[i][1];
    return dhi_trace_keep(trace, name);
}

/* One element of a list such as [{"float":[1,16]},{"int8":[]}]. */
static bool read_tensor(dhi_chrome *reading, dhi_json *json, dhi_ort_tensor *tensor) {
    int64_t sizes[MOST_AXES];
    size_t rank = 0;
    dhi_str dtype;
    if (!dhi_json_object(json) || !dhi_json_key(json, &dtype) || !dhi_json_array(json))
        return false;
    while (dhi_json_item(json))
        if (rank == MOST_AXES || !dhi_json_integer(json, &sizes[rank++]))
            return false;
    tensor->is_float = dhi_str_find(dtype, "loat") != DHI_NOWHERE || dhi_str_is(dtype, "double");
    tensor->shape =
        (dhi_shape){dhi_arena_copy(&reading->trace->arena, sizes, rank, sizeof *sizes), rank};
    tensor->dtype = keep_dtype(reading->trace, dtype);
    return dhi_cursor_allocated(&reading->json.cursor, tensor->shape.sizes && tensor->dtype) &&
           !dhi_json_key(json, &dtype);
}

/* Shapes are only evidence, so a list that is written in any other way counts as none. */
static dhi_ort_tensors read_tensors(dhi_chrome *reading, const dhi_chrome_record *record,
                                    const char *name) {
    dhi_json json = dhi_chrome_seek_argument(&reading->json, record, name);
    dhi_ort_tensor tensors[MOST_TENSORS];
    size_t count = 0;
    bool is_sound = dhi_json_array(&json);
    while (is_sound && count < MOST_TENSORS && dhi_json_item(&json))
        is_sound = read_tensor(reading, &json, &tensors[count++]);
    count = is_sound && json.cursor.status == DHM_OK ? count : 0;
    dhi_json_release(&json);
    const dhi_ort_tensor *kept =
        dhi_arena_copy(&reading->trace->arena, tensors, count, sizeof *kept);
    dhi_cursor_allocated(&reading->json.cursor, kept && json.cursor.status != DHM_ERROR_MEMORY);
    return (dhi_ort_tensors){kept, kept ? count : 0};
}

/* Every event is hashed, so its lists are found as text and not parsed. Each ends at "}]". */
static uint64_t hash_shapes(const dhi_chrome_record *record) {
    static const char key[] = "_type_shape";
    uint64_t hash = 0;
    dhi_str rest = record->fields[DHI_CHROME_ARGUMENTS];
    while ((rest = dhi_str_from(rest, dhi_str_find(rest, key))).size) {
        rest = dhi_str_from(rest, strlen(key));
        dhi_str list = dhi_str_first(rest, dhi_str_find(rest, "}]"));
        hash += XXH3_64bits(list.data, list.size);
        rest = dhi_str_from(rest, list.size);
    }
    return hash;
}

static const dhi_onnxruntime_node *describe_kernel(dhi_chrome *reading,
                                                   const dhi_chrome_record *record) {
    dhi_onnxruntime_node kernel = {.event = DHI_ORT_KERNEL, .shapes_hash = hash_shapes(record)};
    kernel.inputs = read_tensors(reading, record, "input_type_shape");
    kernel.outputs = read_tensors(reading, record, "output_type_shape");
    return dhi_arena_copy(&reading->trace->arena, &kernel, 1, sizeof kernel);
}

static void describe_node(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site *site) {
    static const dhi_onnxruntime_node fence = {.event = DHI_ORT_FENCE};
    dhi_str name = site->key.name;
    if (dhi_str_strip_suffix(&name, "_kernel_time"))
        site->detail = describe_kernel(reading, record);
    else if (dhi_str_strip_suffix(&name, "_fence_before") ||
             dhi_str_strip_suffix(&name, "_fence_after"))
        site->detail = &fence;
    else
        return;
    site->handler = DHI_ONNXRUNTIME;
    site->lookup = dhi_trace_keep(reading->trace, name);
    if (!dhi_cursor_allocated(&reading->json.cursor, site->lookup && site->detail))
        return;
    keep_argument(reading, record, "op_name", &site->type);
    keep_argument(reading, record, "provider", &site->what.backend);
    site->is_on_host = dhi_same(site->what.backend, "CPUExecutionProvider");
}

static bool names_loading(dhi_str name) {
    return dhi_str_starts(name, "model_loading_") || dhi_str_is(name, "session_initialization");
}

static void describe_session(dhi_site *site) {
    dhi_str name = site->key.name;
    if (dhi_str_is(name, "model_run"))
        site->role = DHI_ROLE_RUN;
    else if (!names_loading(name) && !dhi_str_ends(name, "Executor::Execute"))
        return;
    site->waits = dhi_str_ends(name, "Executor::Execute");
    site->handler = DHI_ONNXRUNTIME;
}

static bool describe_site(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site *site) {
    dhi_str category = dhi_str_trim(record->fields[DHI_CHROME_CATEGORY]);
    if (dhi_str_is_nocase(category, "Node"))
        describe_node(reading, record, site);
    else if (dhi_str_is_nocase(category, "Session"))
        describe_session(site);
    else
        return false;
    return true;
}

/* CUDA and ROCm name the event of the node in an argument. WebGPU calls its own events
 * "node&operator&program". Returns the node's name, or nothing for any other event. */
static dhi_str launcher_of(dhi_chrome *reading, const dhi_chrome_record *record, dhi_str *op) {
    dhi_str category = dhi_str_trim(record->fields[DHI_CHROME_CATEGORY]);
    if (dhi_str_is_nocase(category, "Kernel")) {
        dhi_str parent = dhi_chrome_argument(&reading->json, record, "parent_name", NULL);
        *op = dhi_chrome_argument(&reading->json, record, "op_name", NULL);
        return dhi_str_strip_suffix(&parent, "_kernel_time") ? parent : (dhi_str){0};
    }
    if (!dhi_str_is_nocase(category, "Api"))
        return (dhi_str){0};
    dhi_str name = record->fields[DHI_CHROME_NAME];
    name = dhi_str_first(name, dhi_str_find_last(name, "&"));
    size_t end = dhi_str_find_last(name, "&");
    if (end == DHI_NOWHERE)
        return (dhi_str){0};
    *op = dhi_str_from(name, end + 1);
    return dhi_str_first(name, end);
}

static void give_to_node(dhi_chrome *reading, const dhi_chrome_record *record, dhi_event *event) {
    static const dhi_onnxruntime_node on_device = {.event = DHI_ORT_ON_DEVICE};
    dhi_str op = {0};
    dhi_str node = launcher_of(reading, record, &op);
    dhi_site *site = node.size ? dhi_chrome_set_launcher(reading, event, node) : NULL;
    if (!site)
        return;
    site->handler = DHI_ONNXRUNTIME;
    site->detail = &on_device;
    site->type = op.size ? dhi_trace_keep(reading->trace, op) : NULL;
    dhi_cursor_allocated(&reading->json.cursor, site->type || !op.size);
}

static void review_event(dhi_chrome *reading, const dhi_chrome_record *record, dhi_event *event) {
    const dhi_site *site = &reading->trace->sites.items[event->site];
    dhi_onnxruntime_node *node =
        dhi_same(site->handler, DHI_ONNXRUNTIME) ? (dhi_onnxruntime_node *)site->detail : NULL;
    if (!node || node->event != DHI_ORT_KERNEL)
        give_to_node(reading, record, event);
    else if (node->outputs.count && !node->has_varying_shapes)
        node->has_varying_shapes = hash_shapes(record) != node->shapes_hash;
}

static bool is_loading(const dhi_site *site) {
    return dhi_same(site->handler, DHI_ONNXRUNTIME) && !site->detail &&
           names_loading(site->key.name);
}

const dhi_chrome_dialect dhi_onnxruntime_dialect = {
    .describe_site = describe_site, .is_loading = is_loading, .review_event = review_event};
