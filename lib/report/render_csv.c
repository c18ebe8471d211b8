#include "report/columns.h"
#include "report/renderer.h"

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    dhi_cells cells = {output, false};
    DHI_EACH_COLUMN(column, DHI_IN_CSV) {
        dhi_cell_text(&cells, column->key);
    }
    dhi_cells_end_row(&cells);
    for (size_t i = 0; i < view->rows.count; i++) {
        const dhi_subject row = {&view->rows.items[i].what, view, &view->rows.items[i]};
        DHI_EACH_COLUMN(column, DHI_IN_CSV) {
            dhi_cell_field(&cells, &row, column->get(&row));
        }
        dhi_cells_end_row(&cells);
    }
    return dhi_output_status(output, error);
}

const dhi_renderer dhi_csv_renderer = {"csv", render, .takes_any_measure = true};
