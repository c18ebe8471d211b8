#include "runtimes/onnxruntime/dialect.h"

#include "trace/chrome/dialect.h"

static void keep_argument(dhi_chrome *reading, const dhi_chrome_record *record, const char *name,
                          const char **kept) {
    dhi_str text = dhi_chrome_argument(&reading->json, record, name, NULL);
    if (!text.size)
        return;
    *kept = dhi_trace_keep(reading->trace, text);
    dhi_cursor_allocated(&reading->json.cursor, *kept != NULL);
}

static void describe_node(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site *site) {
    static const dhi_onnxruntime_node kernel = {.is_fence = false};
    static const dhi_onnxruntime_node fence = {.is_fence = true};
    dhi_str name = site->key.name;
    if (dhi_str_strip_suffix(&name, "_kernel_time"))
        site->detail = &kernel;
    else if (dhi_str_strip_suffix(&name, "_fence_before") ||
             dhi_str_strip_suffix(&name, "_fence_after"))
        site->detail = &fence;
    else
        return;
    site->handler = DHI_ONNXRUNTIME;
    site->lookup = dhi_trace_keep(reading->trace, name);
    if (!dhi_cursor_allocated(&reading->json.cursor, site->lookup != NULL))
        return;
    keep_argument(reading, record, "op_name", &site->type);
    keep_argument(reading, record, "provider", &site->what.backend);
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

static bool is_loading(const dhi_site *site) {
    return dhi_same(site->handler, DHI_ONNXRUNTIME) && !site->detail &&
           names_loading(site->key.name);
}

const dhi_chrome_dialect dhi_onnxruntime_dialect = {.describe_site = describe_site,
                                                    .is_loading = is_loading};
