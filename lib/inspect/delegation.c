#include "inspect/delegation.h"

#include "map/op_names.h"
#include "oplist/placement.h"
#include "report/grid.h"

typedef struct tally {
    dhi_where where;
    const char *backend; /* NULL unless delegated, and where it has no name */
    const char *op;
    size_t count;
    const char *reason; /* the partitioner's, for ops that were left behind; may be NULL */
} tally;

typedef DHI_VEC(tally) tally_vec;

static int compare_tallies(const void *left, const void *right) {
    const tally *a = left;
    const tally *b = right;
    if (a->where != b->where)
        return DHI_ORDER(a->where, b->where);
    int order = strcmp(a->backend ? a->backend : "", b->backend ? b->backend : "");
    order = order ? order : strcmp(a->op, b->op);
    return order ? order : strcmp(a->reason ? a->reason : "", b->reason ? b->reason : "");
}

static dhm_status add_op(tally_vec *tallies, dhi_where where, const dhm_instruction *call,
                         const char *op, const char *reason) {
    tally one = {where, where == DHI_DELEGATED ? call->backend : NULL, op ? op : "(no op)", 1,
                 where == DHI_DELEGATED ? NULL : reason};
    return dhi_allocated(where == DHI_NOT_AN_OP || dhi_vec_push(tallies, one), NULL);
}

static dhm_status add_nodes(tally_vec *tallies, const dhi_index *index) {
    const dhi_node_vec *nodes = &index->method->nodes;
    dhi_placement *placements = dhi_place_nodes(index);
    dhm_status status = dhi_allocated(placements, NULL);
    for (size_t i = 0; status == DHM_OK && i < nodes->count; i++)
        if (!dhi_node_is_bookkeeping(nodes->items[i]))
            status = add_op(tallies, placements[i].where, placements[i].call,
                            nodes->items[i]->info.op, nodes->items[i]->info.reason);
    free(placements);
    return status;
}

/* A program has no graph, but names its kernels, and perhaps its backends' own operators. */
static dhm_status add_calls(tally_vec *tallies, const dhm_method *method) {
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        if (call->op && !dhi_kernel_is_bookkeeping(call->op))
            DHI_TRY(add_op(tallies, DHI_LEFT_BEHIND, call, call->op, NULL));
        for (size_t j = 0; j < call->step_count; j++)
            DHI_TRY(add_op(tallies, DHI_DELEGATED, call, call->steps[j].type, NULL));
    }
    return DHM_OK;
}

/* Fills `tallies`, sorted and with no repeats. It fails only for want of memory. */
static dhm_status count_ops(const dhi_index *index, tally_vec *tallies) {
    if (!index->method->instructions.count) /* a bare graph has not been lowered yet */
        return DHM_OK;
    DHI_TRY(index->method->nodes.count ? add_nodes(tallies, index)
                                       : add_calls(tallies, index->method));
    dhi_sort(tallies->items, tallies->count, sizeof(tally), compare_tallies);
    size_t kept = 0;
    for (size_t i = 0; i < tallies->count; i++) {
        if (kept && !compare_tallies(&tallies->items[kept - 1], &tallies->items[i]))
            tallies->items[kept - 1].count++;
        else
            tallies->items[kept++] = tallies->items[i];
    }
    tallies->count = kept;
    return DHM_OK;
}

void dhi_print_delegation(const dhi_index *index, dhm_output *output) {
    static const dhi_column columns[] = {{"PLACEMENT", DHI_LEFT},
                                         {"BACKEND", DHI_CUT_END},
                                         {"OP TYPE", DHI_CUT_END},
                                         {"COUNT", DHI_RIGHT},
                                         {"REASON", DHI_CUT_END}};
    static const char *const words[] = {"delegated", "left behind", "unknown"};
    tally_vec tallies = {0};
    if (count_ops(index, &tallies) != DHM_OK)
        dhi_output_no_memory(output);
    dhi_grid grid = {.output = output, .columns = columns, .column_count = DHI_COUNT(columns)};
    for (size_t i = 0; i < tallies.count; i++) {
        dhi_grid_text(&grid, words[tallies.items[i].where]);
        dhi_grid_text(&grid, tallies.items[i].backend);
        dhi_grid_text(&grid, tallies.items[i].op);
        dhi_grid_printf(&grid, "%zu", tallies.items[i].count);
        dhi_grid_text(&grid, tallies.items[i].reason);
    }
    dhi_grid_flush(&grid);
    dhi_puts(output, tallies.count ? "\n" : "");
    free(tallies.items);
}

void dhi_emit_delegation(const dhi_index *index, dhi_emit *emit, cJSON *method) {
    static const char *const words[] = {"delegated", "left-behind", "unknown"};
    tally_vec tallies = {0};
    emit->failed |= count_ops(index, &tallies) != DHM_OK;
    cJSON *list = dhi_emit_array(emit, method, "delegation");
    for (size_t i = 0; i < tallies.count; i++) {
        cJSON *object = dhi_emit_object(emit, list, NULL);
        dhi_emit_string(emit, object, "placement", words[tallies.items[i].where]);
        dhi_emit_string(emit, object, "backend", tallies.items[i].backend);
        dhi_emit_string(emit, object, "op", tallies.items[i].op);
        dhi_emit_uint(emit, object, "count", tallies.items[i].count);
        if (tallies.items[i].reason)
            dhi_emit_string(emit, object, "reason", tallies.items[i].reason);
    }
    free(tallies.items);
}
