/* The performance counters that benchmark_app writes: a table of layers for each request.
 *
 * `realTime` is what a layer took. `cpuTime` sums the threads or tiles that worked on it. */
#include "codec/sheet.h"
#include "runtimes/openvino/layers.h"
#include "trace/reader.h"

enum { NAME, STATUS, TIME, TYPE, KERNEL };

static const dhi_sheet_layout layout = {
    {"layerName", "execStatus", "realTime (ms)", "layerType", "execType"}, 3, TIME, true};

static bool recognises(const dhi_input *input) {
    return dhi_sheet_is_in(input, &layout);
}

static void read_row(dhi_openvino_file *file, dhi_sheet *sheet) {
    dhi_str name = dhi_sheet_cell(sheet, NAME);
    uint64_t ns = dhi_sheet_number(sheet, TIME, 6);
    bool ran = ns || dhi_str_ends(dhi_sheet_cell(sheet, STATUS), "EXECUTED");
    /* The CPU lists a fused layer after its host, with no kernel. */
    bool is_fused = !ran && file->layer && dhi_str_is(dhi_sheet_cell(sheet, KERNEL), "undef");
    if (!is_fused)
        dhi_openvino_add_layer(file, name, dhi_sheet_cell(sheet, TYPE));
    dhi_openvino_add_name(file, name, is_fused);
    if (ran)
        dhi_openvino_add_time(file, ns);
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_text(input, error);
    dhi_openvino_file file = {trace, &cursor};
    dhi_sheet sheet;
    dhi_sheet_open(&sheet, &cursor, &layout, trace->options.decimal_mark);
    for (size_t table = 0; dhi_sheet_next(&sheet); table = sheet.headers) {
        file.has_run &= table == sheet.headers;
        read_row(&file, &sheet);
    }
    dhi_sheet_close(&sheet);
    return dhi_openvino_finish(&file);
}

const dhi_reader dhi_openvino_csv_reader = {"openvino-csv", "OpenVINO counters", DHI_TRY_LAST,
                                            recognises, read_file};
