/* The findings with which the page opens, each with the rows of its ops. */
#include "explain/explain.h"
#include "report/html/data.h"

static void write_finding(dhi_data *data, const dhi_finding *finding) {
    enum { MOST_REASONS = 4 };
    const dhm_insight *insight = &finding->insight;
    dhi_puts(data->output, "[[");
    size_t count = 0;
    for (size_t i = 0; i < finding->site_count && count < data->allowance.ops; i++) {
        uint32_t row = data->ops->row_of[finding->sites[i]];
        if (row != DHI_NONE)
            dhi_printf(data->output, "%s%u", count++ ? "," : "", (unsigned)row);
    }
    dhi_puts(data->output, "]");
    dhi_data_real(data, insight->per_run);
    dhi_data_real(data, insight->share);
    const char *const texts[] = {insight->code,
                                 dhi_title_among_others(data->profile, finding->method),
                                 insight->source, insight->message, insight->advice};
    for (size_t i = 0; i < DHI_COUNT(texts); i++)
        dhi_data_text(data, texts[i]);
    for (size_t i = 0; i < insight->reason_count && i < MOST_REASONS; i++)
        dhi_data_text(data, insight->reasons[i]);
    dhi_puts(data->output, "]");
}

void dhi_data_findings(dhi_data *data, const dhm_explanation *explanation) {
    dhi_puts(data->output, "\"findings\":[");
    for (size_t i = 0; i < explanation->findings.count && i < data->allowance.notes; i++) {
        dhi_puts(data->output, i ? ",\n" : "");
        write_finding(data, &explanation->findings.items[i]);
    }
    dhi_puts(data->output, "],\n");
}
