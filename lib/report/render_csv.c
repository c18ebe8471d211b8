#include "report/cells.h"
#include "report/renderer.h"

static void write_row(dhi_cells *cells, const dhm_row *row) {
    dhi_cells_attribution(cells, row->what);
    dhi_cell_uint(cells, row->runs);
    dhi_cell_uint(cells, row->count);
    dhi_cell_uint(cells, row->total);
    dhi_cell_uint(cells, row->self);
    if (row->has_spread) {
        dhi_cell_uint(cells, row->min);
        dhi_cell_real(cells, row->p10);
        dhi_cell_real(cells, row->p50);
        dhi_cell_real(cells, row->p90);
        dhi_cell_uint(cells, row->max);
    } else {
        dhi_puts(cells->output, ",,,,,");
    }
    if (row->is_rest)
        dhi_cell_text(cells, NULL);
    else
        dhi_cell_real(cells, row->mean);
    dhi_cell_text(cells, row->what->phase);
    dhi_cells_end_row(cells);
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    dhi_cells cells = {output, false};
    dhi_puts(output,
             DHI_ATTRIBUTION_COLUMNS ",runs,count,total,self,min,p10,p50,p90,max,mean,phase\n");
    for (size_t i = 0; i < view->rows.count; i++)
        write_row(&cells, &view->rows.items[i].row);
    return dhi_output_status(output, error);
}

const dhi_renderer dhi_csv_renderer = {"csv", render};
