/* Says what each row did in its time: its source ops, its kernels, its FLOPs and its bytes. */
#include "correlate/work.h"
#include "view/view.h"

#include <math.h>

/* A row's site. They are sorted by row, and then with the costliest first. */
typedef struct part {
    uint32_t row;
    const dhi_site *site;
} part;

typedef struct parts {
    const part *items;
    size_t count;
} parts;

typedef struct summer {
    dhm_view *view;
    DHI_VEC(const dhm_node *) nodes; /* of the row at hand, as often as its sites claim them */
    DHI_VEC(const char *) kernels;
    dhm_error *error;
} summer;

/* A row of every kernel of a large model is not told by a longer list. */
enum { MOST_KERNELS = 32 };

static int compare_parts(const void *a, const void *b) {
    const part *left = a;
    const part *right = b;
    int order = DHI_ORDER(left->row, right->row);
    order = order ? order : DHI_ORDER(right->site->self, left->site->self);
    return order ? order : DHI_ORDER(left->site, right->site);
}

static dhm_status list_kernels(summer *self, dhm_row *row, parts sites) {
    self->kernels.count = 0;
    for (size_t i = 0; i < sites.count && self->kernels.count < MOST_KERNELS; i++) {
        const char *kernel = dhi_kernel_of(sites.items[i].site);
        for (size_t j = 0; kernel && j < self->kernels.count; j++)
            kernel = dhi_same(kernel, self->kernels.items[j]) ? NULL : kernel;
        DHI_TRY(dhi_allocated(!kernel || dhi_vec_push(&self->kernels, kernel), self->error));
    }
    row->kernel_count = self->kernels.count;
    row->kernels = dhi_arena_copy(&self->view->arena, (const void *)self->kernels.items,
                                  row->kernel_count, sizeof *row->kernels);
    return dhi_allocated(row->kernels, self->error);
}

/* Where a row has heavy ops, the masks and conversions around them do not speak for it. */
static const char *agreed_dtype(const dhi_scope *scope, parts sites) {
    bool has_heavy = false;
    for (size_t i = 0; i < sites.count; i++)
        has_heavy |= dhi_runs_heavy_op(scope, sites.items[i].site);
    const char *dtype = NULL;
    for (size_t i = 0; i < sites.count; i++) {
        const dhi_site *site = sites.items[i].site;
        if (has_heavy && !dhi_runs_heavy_op(scope, site))
            continue;
        if (!site->dtype || (dtype && !dhi_same(dtype, site->dtype)))
            return NULL;
        dtype = site->dtype;
    }
    return dtype;
}

/* A node counts only where the row holds every site that ran it, since nothing says how its work
 * was shared among them. */
static dhm_status sum_work(summer *self, const dhi_scope *scope, dhm_row *row, parts sites) {
    self->nodes.count = 0;
    for (size_t i = 0; i < sites.count; i++) {
        const dhi_site *site = sites.items[i].site;
        for (size_t j = 0; dhi_does_work(site) && j < site->what.node_count; j++)
            DHI_TRY(dhi_allocated(dhi_vec_push(&self->nodes, site->what.nodes[j]), self->error));
    }
    const dhm_node **nodes = self->nodes.items;
    dhi_sort_nodes(nodes, self->nodes.count);
    double flops = 0;
    double bytes = 0;
    bool has_heavy = false;
    for (size_t first = 0, end = 0; first < self->nodes.count; first = end) {
        while (end < self->nodes.count && nodes[end] == nodes[first])
            end++;
        const dhi_node_work *work = &scope->work[nodes[first]->number];
        double per_run = (double)work->site->count / (double)scope->runs;
        per_run = end - first == work->site_count ? per_run : NAN;
        has_heavy |= nodes[first]->op.is_heavy;
        flops += nodes[first]->op.is_heavy ? work->flops * per_run : 0;
        bytes += work->bytes * per_run;
    }
    row->flops = has_heavy ? flops : NAN;
    row->bytes = self->nodes.count ? bytes : NAN;
    return DHM_OK;
}

static int compare_handles(const void *a, const void *b) {
    return DHI_ORDER(*(const dhm_handle *)a, *(const dhm_handle *)b);
}

/* A handle may name several source ops, so each member goes by the nodes that some site ran. */
static void find_members(const dhi_scope *scope, const dhm_attribution *what, parts sites,
                         const dhm_node **firsts) {
    for (size_t i = 0; i < sites.count; i++) {
        const dhm_attribution *own = &sites.items[i].site->what;
        for (size_t j = 0; j < own->handle_count; j++) {
            const dhm_handle *found = bsearch(&own->handles[j], what->handles, what->handle_count,
                                              sizeof(dhm_handle), compare_handles);
            if (found && !firsts[found - what->handles])
                firsts[found - what->handles] = dhi_member_node(scope, own, *found);
        }
    }
}

static dhm_status list_members(summer *self, const dhi_scope *scope, dhi_row *row, parts sites) {
    dhi_arena *arena = &self->view->arena;
    size_t count = row->what.handle_count;
    const dhm_node **firsts = dhi_arena_alloc(arena, count, sizeof *firsts);
    dhm_member *members = dhi_arena_alloc(arena, count, sizeof *members);
    const dhm_operands **operands = dhi_arena_alloc(arena, count, sizeof *operands);
    DHI_TRY(dhi_allocated(firsts && members && operands, self->error));
    find_members(scope, &row->what, sites, firsts);
    for (size_t i = 0; i < count; i++)
        if (firsts[i]) {
            members[row->row.member_count] = scope->members[firsts[i]->number];
            operands[row->row.member_count++] = &scope->operands[firsts[i]->number];
        }
    row->row.members = members;
    row->row.operands = operands;
    return DHM_OK;
}

static const dhm_value *telling_value(const dhi_scope *scope, const dhi_site *site) {
    const dhm_node *lead = dhi_does_work(site) ? dhi_lead_node(scope, &site->what) : NULL;
    const dhm_node *first = lead ? dhi_first_of_its_op(&scope->index, lead) : NULL;
    const dhm_operands *operands = first ? &scope->operands[first->number] : NULL;
    if (!operands || (!operands->input_count && !operands->output_count))
        return NULL;
    return operands->input_count ? operands->inputs[0] : operands->outputs[0];
}

/* Folded layers often differ in size, and then no one shape is the row's. */
static const dhm_value *agreed_value(const dhi_scope *scope, const dhi_row *row, parts sites) {
    const dhm_value *value = telling_value(scope, sites.items[0].site);
    for (size_t i = 1; value && row->row.repeats > 1 && i < sites.count; i++)
        if (!dhi_values_are_alike(value, telling_value(scope, sites.items[i].site)))
            return NULL;
    return value;
}

static dhm_status describe_row(summer *self, dhi_row *row, parts sites) {
    const dhi_scope *scope = dhi_scope_of(self->view->profile, row->method);
    row->row.flops = row->row.bytes = NAN;
    row->row.dtype = agreed_dtype(scope, sites);
    DHI_TRY(list_kernels(self, &row->row, sites));
    if (!scope || !scope->work)
        return DHM_OK;
    DHI_TRY(sum_work(self, scope, &row->row, sites));
    bool has_members = dhi_view_has(self->view, DHI_VIEW_OF_MEMBERS);
    if (has_members || dhi_view_has(self->view, DHI_VIEW_OF_EVENTS))
        row->shown = agreed_value(scope, row, sites);
    return has_members ? list_members(self, scope, row, sites) : DHM_OK;
}

dhm_status dhi_view_add_work(dhm_view *view, dhm_error *error) {
    const dhi_trace *trace = &view->profile->trace;
    part *all = dhi_calloc(trace->sites.count, sizeof *all);
    DHI_TRY(dhi_allocated(all, error));
    size_t count = 0;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (view->row_of[i] != DHI_NONE)
            all[count++] = (part){view->row_of[i], &trace->sites.items[i]};
    dhi_sort(all, count, sizeof *all, compare_parts);
    summer self = {.view = view, .error = error};
    dhm_status status = DHM_OK;
    for (size_t first = 0, end = 0; status == DHM_OK && first < count; first = end) {
        while (end < count && all[end].row == all[first].row)
            end++;
        status = describe_row(&self, &view->rows.items[all[first].row],
                              (parts){all + first, end - first});
    }
    free((void *)self.nodes.items);
    free((void *)self.kernels.items);
    free(all);
    return status;
}
