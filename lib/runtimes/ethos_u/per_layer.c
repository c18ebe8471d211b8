/* Vela's per-layer CSV. It has the database's cycles without the way back to their source. */
#include "base/number.h"
#include "codec/sheet.h"
#include "runtimes/ethos_u/vela.h"
#include "trace/reader.h"

enum { CYCLES, OPERATOR, NAME };

static const dhi_sheet_layout layout = {{"Op Cycles", "NNG Operator", "Name"}, 3, CYCLES};

static bool recognises(const dhi_input *input) {
    return dhi_sheet_is_in(input, &layout);
}

static void add_layer(dhi_trace *trace, dhi_sheet *sheet, uint32_t run, uint64_t *start) {
    dhi_cursor *cursor = sheet->csv.cursor;
    uint64_t cycles = dhi_sheet_number(sheet, CYCLES, 0);
    dhi_str name = dhi_sheet_cell(sheet, NAME);
    dhi_str type = dhi_sheet_cell(sheet, OPERATOR);
    dhi_site *site =
        dhi_vela_add_estimate(trace, cursor, run, name.size ? name : type, type, cycles, start);
    if (site)
        dhi_cursor_check(cursor,
                         dhi_site_decide(trace, site, DHM_MATCH_UNKNOWN, NULL, 0, cursor->error));
}

/* Several files are the calls of one run, as several databases are. */
static uint32_t find_run(dhi_trace *trace, uint64_t *start) {
    const dhi_event *last =
        trace->events.count ? &trace->events.items[trace->events.count - 1] : NULL;
    const dhi_site *site = last ? &trace->sites.items[last->site] : NULL;
    if (!site || site->detail || !dhi_same(site->handler, DHI_VELA))
        return dhi_trace_add_run(trace, (dhi_run){.nesting = DHI_NEST_GIVEN});
    *start = dhi_add_capped(last->start, last->duration);
    return last->run;
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_text(input, error);
    uint64_t start = 0;
    uint32_t run = find_run(trace, &start);
    DHI_TRY(dhi_allocated(run != DHI_NONE, error));
    dhi_sheet sheet;
    dhi_sheet_open(&sheet, &cursor, &layout, trace->options.decimal_mark);
    while (dhi_sheet_next(&sheet))
        add_layer(trace, &sheet, run, &start);
    dhi_sheet_close(&sheet);
    DHI_TRY(cursor.status);
    return dhi_trace_note(trace, error,
                          "Vela names a layer after its last tensor, which is often a later op's; "
                          "only its out_debug.xml, with the ETRecord, leads to the source ops");
}

const dhi_reader dhi_vela_csv_reader = {"vela-csv", "Vela per-layer CSV", DHI_TRY_LAST, recognises,
                                        read_file};
