/* How the table, CSV and JSON spell each type of field. */
#include "report/columns.h"
#include "report/json_parts.h"
#include "report/spell_work.h"

#include <inttypes.h>

void dhi_grid_field(dhi_grid *grid, const dhi_subject *of, dhi_field field) {
    char amount[DHI_AMOUNT_SIZE];
    char spelling[DHI_SPELLING_SIZE];
    switch (field.type) {
    case DHI_FIELD_OPS:
        dhi_grid_ops(grid, field.text);
        break;
    case DHI_FIELD_WHOLE:
        dhi_grid_printf(grid, "%" PRIu64, field.whole);
        break;
    case DHI_FIELD_AMOUNT:
    case DHI_FIELD_ESTIMATE:
        dhi_grid_printf(grid, "%s%s", field.type == DHI_FIELD_ESTIMATE ? "~" : "",
                        dhi_format_amount(field.real, of->what->unit, amount));
        break;
    case DHI_FIELD_COUNT:
        dhi_grid_text(grid, dhi_format_count(field.real, field.text, amount));
        break;
    case DHI_FIELD_SHAPE:
        dhi_grid_text(grid, dhi_spell_shape(of->row, spelling));
        break;
    case DHI_FIELD_KERNELS:
        dhi_grid_text(grid, dhi_spell_kernels(&of->row->row, spelling));
        break;
    case DHI_FIELD_SHARE:
        dhi_grid_share(grid, field.real, field.out_of);
        break;
    case DHI_FIELD_MATCH:
        dhi_grid_match(grid, of->what->match);
        break;
    default:
        dhi_grid_text(grid, field.text);
    }
}

static const char *node_word(const dhm_attribution *what, size_t position, dhi_field_type type) {
    const dhm_node_info *info = &what->nodes[position]->info;
    return type == DHI_FIELD_NODE_NAMES ? info->name : info->op;
}

void dhi_cell_field(dhi_cells *cells, const dhi_subject *of, dhi_field field) {
    const dhm_attribution *what = of->what;
    switch (field.type) {
    case DHI_FIELD_FLAG:
        dhi_cell_text(cells, field.whole ? "true" : "false");
        break;
    case DHI_FIELD_WHOLE:
        dhi_cell_uint(cells, field.whole);
        break;
    case DHI_FIELD_REAL:
    case DHI_FIELD_AMOUNT:
    case DHI_FIELD_COUNT:
        dhi_cell_real(cells, field.real);
        break;
    case DHI_FIELD_KERNELS:
        dhi_cell_text(cells, NULL);
        for (size_t i = 0, count = of->row->row.kernel_count; i < count; i++)
            dhi_cell_add_word(cells, of->row->row.kernels[i], i, count);
        break;
    case DHI_FIELD_MATCH:
        dhi_cell_text(cells, dhm_match_name(what->match));
        break;
    case DHI_FIELD_HANDLES:
        dhi_cell_numbers(cells, what->handles, what->handle_count);
        break;
    case DHI_FIELD_NODE_NAMES:
    case DHI_FIELD_NODE_OPS:
        dhi_cell_text(cells, NULL);
        for (size_t i = 0; i < what->node_count; i++)
            dhi_cell_add_word(cells, node_word(what, i, field.type), i, what->node_count);
        break;
    default:
        dhi_cell_text(cells, field.text);
    }
}

static void emit_nodes(dhi_emit *emit, cJSON *list, const dhm_attribution *what,
                       dhi_field_type type) {
    for (size_t i = 0; i < what->node_count; i++)
        dhi_emit_string(emit, list, NULL, node_word(what, i, type));
}

void dhi_emit_field(dhi_emit *emit, cJSON *object, const char *key, const dhi_subject *of,
                    dhi_field field) {
    switch (field.type) {
    case DHI_FIELD_ABSENT:
        break;
    case DHI_FIELD_FLAG:
        dhi_emit_bool(emit, object, key, field.whole);
        break;
    case DHI_FIELD_WHOLE:
        dhi_emit_uint(emit, object, key, field.whole);
        break;
    case DHI_FIELD_REAL:
    case DHI_FIELD_AMOUNT:
    case DHI_FIELD_COUNT:
        dhi_emit_real(emit, object, key, field.real);
        break;
    case DHI_FIELD_KERNELS:
        dhi_emit_strings(emit, object, key, of->row->row.kernels, of->row->row.kernel_count);
        break;
    case DHI_FIELD_MATCH:
        dhi_emit_string(emit, object, key, dhm_match_name(of->what->match));
        break;
    case DHI_FIELD_HANDLES:
        dhi_emit_numbers(emit, object, key, of->what->handles, of->what->handle_count);
        break;
    case DHI_FIELD_SERVES:
        dhi_emit_numbers(emit, object, key, of->what->serves, of->what->serves_count);
        break;
    case DHI_FIELD_NODE_NAMES:
    case DHI_FIELD_NODE_OPS:
        emit_nodes(emit, dhi_emit_array(emit, object, key), of->what, field.type);
        break;
    case DHI_FIELD_MEMBERS:
        dhi_emit_members(emit, object, of->row->row.members, of->row->row.operands,
                         of->row->row.member_count);
        break;
    case DHI_FIELD_QUANTILES:
        dhi_emit_quantiles(emit, object, of->noise->quantiles);
        break;
    case DHI_FIELD_ACCOUNTED:
        dhi_emit_accounted(emit, object, of->row->row.accounted);
        break;
    default:
        dhi_emit_string(emit, object, key, field.text);
    }
}
