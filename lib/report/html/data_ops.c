/* The rows of the table, from which the page also sums its modules and lines. */
#include "report/html/data.h"

#include "base/number.h"
#include "report/spell_work.h"

#include <inttypes.h>
#include <math.h>

/* A site's part in its row. One op can run partly in a delegate and partly in kernels. */
typedef struct part {
    uint32_t row, backend, site;
} part;

typedef struct parts {
    part *items; /* by row and then by backend */
    size_t count, written;
} parts;

static int compare_parts(const void *a, const void *b) {
    const part *left = a;
    const part *right = b;
    return left->row != right->row ? DHI_ORDER(left->row, right->row)
                                   : DHI_ORDER(left->backend, right->backend);
}

static parts list_parts(const dhi_data *data) {
    size_t sites = data->profile->trace.sites.count;
    parts all = {dhi_calloc(sites, sizeof(part))};
    for (uint32_t i = 0; all.items && i < sites; i++)
        if (data->ops->row_of[i] != DHI_NONE)
            all.items[all.count++] = (part){data->ops->row_of[i], data->backends->row_of[i], i};
    dhi_sort(all.items, all.count, sizeof(part), compare_parts);
    return all;
}

/* Each backend of the row, with its self time. */
static void write_backends(dhi_data *data, parts *all, size_t row) {
    dhi_puts(data->output, ",[");
    for (bool any = false; all->written < all->count && all->items[all->written].row == row;
         any = true) {
        const part *first = &all->items[all->written];
        uint64_t self = 0;
        while (all->written < all->count && compare_parts(first, &all->items[all->written]) == 0)
            self = dhi_add_capped(
                self, data->profile->trace.sites.items[all->items[all->written++].site].self);
        dhi_printf(data->output, "%s[%" PRIu64, any ? "," : "", self);
        dhi_data_text(data, dhi_data_backend(data, first->site));
        dhi_puts(data->output, "]");
    }
    dhi_puts(data->output, "]");
}

static void write_frame(dhi_data *data, const dhm_frame *frame) {
    dhi_data_text(data, frame ? frame->file : NULL);
    dhi_data_uint(data, frame ? frame->line : 0);
}

static void write_members(dhi_data *data, const dhm_attribution *what) {
    dhi_printf(data->output, ",[%zu", what->node_count);
    for (size_t i = 0; i < what->node_count && i < data->allowance.members; i++) {
        const dhm_node_info *info = &what->nodes[i]->info;
        dhi_data_text(data, info->name);
        dhi_data_text(data, info->source_op ? info->source_op : info->op);
        dhi_data_text(data, info->module);
        write_frame(data, dhi_source_frame(what->nodes[i], data->profile->hidden));
    }
    dhi_puts(data->output, "]");
}

/* A lone run has no spread of its own, so a row of one site then shows that of its events. */
static const dhm_row *sampled_row(const dhi_data *data, const dhm_row *row, const part *sites,
                                  size_t site_count) {
    if (row->runs > 1)
        return row;
    if (site_count != 1 || !data->events || row->count < 2)
        return NULL;
    return &data->events->rows.items[data->events->row_of[sites->site]].row;
}

static void write_spread(dhi_data *data, const dhm_row *row) {
    if (!row || !row->has_spread)
        return;
    dhi_data_uint(data, row->min);
    dhi_data_real(data, row->p10);
    dhi_data_real(data, row->p50);
    dhi_data_real(data, row->p90);
    dhi_data_uint(data, row->max);
}

/* What the row did, and what it has in common with its repeats in other layers. */
static void write_work(dhi_data *data, const dhi_row *whole) {
    const dhm_row *row = &whole->row;
    char text[DHI_SPELLING_SIZE];
    dhi_arena arena = {0};
    const char *folded;
    if (dhi_fold_module(true, &arena, whole->what.module, &folded, NULL) != DHM_OK)
        dhi_output_no_memory(data->output);
    dhi_printf(data->output, ",[%" PRIu64,
               dhi_place_in_module(dhi_scope_of(data->profile, whole->method), &whole->what));
    dhi_data_text(data, dhi_same(folded, whole->what.module) ? NULL : folded);
    dhi_data_text(data, dhi_spell_shape(whole, text));
    dhi_data_text(data, dhi_spell_kernels(row, text));
    dhi_data_real(data, isfinite(row->flops) ? row->flops : 0);
    dhi_data_real(data, isfinite(row->bytes) ? row->bytes : 0);
    for (size_t i = 0; i < row->kernel_count && i < data->allowance.members; i++)
        dhi_data_text(data, row->kernels[i]);
    dhi_puts(data->output, "]");
    dhi_arena_free(&arena);
}

static void write_op(dhi_data *data, parts *all, size_t position) {
    const dhm_row *row = &data->ops->rows.items[position].row;
    const dhm_attribution *what = row->what;
    dhi_printf(data->output, "[%d,%d,%d,%d", (int)what->unit, (int)what->match, what->estimate,
               row->is_rest);
    dhi_data_text(data, what->name);
    const dhi_scope *scope = dhi_scope_of(data->profile, data->ops->rows.items[position].method);
    dhi_data_text(data, scope ? scope->title : NULL);
    size_t first = all->written;
    write_backends(data, all, position);
    dhi_data_text(data, what->module);
    write_frame(data, what->frame);
    dhi_data_uint(data, row->is_rest ? dhi_all_runs(data->profile) : row->runs);
    dhi_data_uint(data, row->count);
    dhi_data_uint(data, row->self);
    dhi_data_uint(data, row->total);
    write_members(data, what);
    write_work(data, &data->ops->rows.items[position]);
    write_spread(data, sampled_row(data, row, &all->items[first], all->written - first));
    dhi_puts(data->output, "]");
}

void dhi_data_ops(dhi_data *data) {
    parts all = list_parts(data);
    if (!all.items)
        dhi_output_no_memory(data->output);
    dhi_printf(data->output, "\"isFolded\":%d,\n\"ops\":[", data->is_folded);
    for (size_t i = 0; all.items && i < data->ops->rows.count; i++) {
        dhi_puts(data->output, i ? ",\n" : "");
        write_op(data, &all, i);
    }
    dhi_puts(data->output, "],\n");
    free(all.items);
}
