#include "trace/chrome/dialect.h"

#include "runtimes/registry.h"

#include <xxhash.h>

void dhi_chrome_list_dialects(dhi_chrome *reading) {
    for (size_t i = 0; dhi_runtime_at(i); i++)
        if (dhi_runtime_at(i)->chrome)
            dhi_cursor_allocated(&reading->json.cursor,
                                 dhi_vec_push(&reading->dialects, dhi_runtime_at(i)->chrome));
}

dhi_str dhi_chrome_site_name(const dhi_chrome *reading, const dhi_chrome_record *record) {
    dhi_str name = record->fields[DHI_CHROME_NAME];
    for (size_t i = 0; i < reading->dialects.count; i++)
        if (reading->dialects.items[i]->site_name)
            name = reading->dialects.items[i]->site_name(name);
    return name.size ? name : dhi_str_of("(unnamed)");
}

void dhi_chrome_describe_site(dhi_chrome *reading, const dhi_chrome_record *record,
                              dhi_site *site) {
    for (size_t i = 0; i < reading->dialects.count; i++) {
        const dhi_chrome_dialect *dialect = reading->dialects.items[i];
        if (dialect->describe_site && dialect->describe_site(reading, record, site))
            return;
    }
}

bool dhi_chrome_is_loading(const dhi_chrome *reading, const dhi_site *site) {
    for (size_t i = 0; i < reading->dialects.count; i++)
        if (reading->dialects.items[i]->is_loading && reading->dialects.items[i]->is_loading(site))
            return true;
    return false;
}

void dhi_chrome_review_event(dhi_chrome *reading, const dhi_chrome_record *record,
                             dhi_event *event) {
    for (size_t i = 0; event && i < reading->dialects.count; i++)
        if (reading->dialects.items[i]->review_event)
            reading->dialects.items[i]->review_event(reading, record, event);
}

dhi_site *dhi_chrome_set_launcher(dhi_chrome *reading, dhi_event *event, dhi_str launcher) {
    dhi_trace *trace = reading->trace;
    dhi_site_key key = trace->sites.items[event->site].key;
    if (key.id_kind != DHM_ID_NONE)
        return NULL; /* the identifier that the user chose comes first */
    key.number = (int64_t)(XXH3_64bits(launcher.data, launcher.size) >> 1 | 1);
    bool added;
    uint32_t number = dhi_trace_site(trace, &key, &added);
    if (!dhi_cursor_allocated(&reading->json.cursor, number != DHI_NONE))
        return NULL;
    event->site = number;
    if (!added)
        return NULL;
    dhi_site *site = &trace->sites.items[number];
    site->lookup = dhi_trace_keep(trace, launcher);
    return dhi_cursor_allocated(&reading->json.cursor, site->lookup != NULL) ? site : NULL;
}

void dhi_chrome_review_trace(dhi_chrome *reading) {
    for (size_t i = 0; i < reading->dialects.count; i++)
        if (reading->dialects.items[i]->review_trace)
            reading->dialects.items[i]->review_trace(reading);
}
