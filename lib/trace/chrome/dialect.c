#include "trace/chrome/dialect.h"

#include "runtimes/registry.h"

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

void dhi_chrome_review_trace(dhi_chrome *reading) {
    for (size_t i = 0; i < reading->dialects.count; i++)
        if (reading->dialects.items[i]->review_trace)
            reading->dialects.items[i]->review_trace(reading);
}
