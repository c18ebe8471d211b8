/* Gives each node its values, its FLOPs and its bytes, and each site its data type. */
#include "correlate/work.h"

#include <math.h>

typedef struct measurer {
    dhi_trace *trace;
    dhi_dims dims;
    dhi_table unknown;          /* the symbols that keep some op's FLOPs from being known */
    char symbols[DHI_WHY_SIZE]; /* the first of them */
    dhm_error *error;
} measurer;

static const dhm_node *producer_of(const dhi_scope *scope, const dhm_node *node, size_t position) {
    return position < node->info.input_count ? scope->index.producers[node->number].items[position]
                                             : NULL;
}

static bool is_known(const dhm_value *value) {
    return !isnan(dhi_bytes_of(value));
}

bool dhi_runs_heavy_op(const dhi_scope *scope, const dhi_site *site) {
    for (size_t i = 0; scope && scope->work && dhi_does_work(site) && i < site->what.node_count;
         i++)
        if (site->what.nodes[i]->op.is_heavy)
            return true;
    return false;
}

static void note_claims(const dhi_scope *scope, const dhi_site *site) {
    for (size_t i = 0; i < site->what.node_count; i++) {
        dhi_node_work *work = &scope->work[site->what.nodes[i]->number];
        work->site_count++;
        if (!work->site || site->count < work->site->count)
            work->site = site;
    }
}

/* What a fused kernel logged is that of its last node, and of its heavy op where it has only one.
 */
static bool has_logged_shapes(const dhi_scope *scope, const dhm_node *node, bool of_output) {
    const dhi_site *site = scope->work[node->number].site;
    if (!site || !(of_output ? site->logged_output : site->logged_input))
        return false;
    size_t count = site->what.node_count;
    if (count == 1 || (of_output && site->what.nodes[count - 1] == node))
        return true;
    size_t heavy = 0;
    for (size_t i = 0; node->op.is_heavy && i < count; i++)
        heavy += site->what.nodes[i]->op.is_heavy;
    return heavy == 1;
}

/* A value that the graph leaves open may be settled by what made it. */
static const dhm_value *made_by(const dhi_scope *scope, const dhm_node *producer,
                                const char *name) {
    bool is_first =
        producer && (!producer->info.output_count || dhi_same(producer->info.outputs[0], name));
    return is_first && scope->work[producer->number].outputs
               ? scope->work[producer->number].outputs[0]
               : NULL;
}

static dhm_status find_inputs(measurer *self, const dhi_scope *scope, const dhm_node *node) {
    dhi_node_work *work = &scope->work[node->number];
    dhi_arena *arena = &self->trace->arena;
    work->inputs = dhi_arena_alloc(arena, node->info.input_count, sizeof *work->inputs);
    DHI_TRY(dhi_allocated(work->inputs, self->error));
    for (size_t i = 0; i < node->info.input_count; i++) {
        const dhm_value **value = &work->inputs[i];
        DHI_TRY(dhi_resolve_value(self->dims, scope, arena, dhm_node_input(node, i), value,
                                  self->error));
        const dhm_value *made = made_by(scope, producer_of(scope, node, i), node->info.inputs[i]);
        if (!is_known(*value) && is_known(made))
            *value = made;
        if (!i && !is_known(*value) && has_logged_shapes(scope, node, false))
            *value = work->site->logged_input;
    }
    return DHM_OK;
}

/* No kernel logs a stored weight. It has the shape of its integers, and the type of its scale. */
static dhm_status infer_dequantized(measurer *self, const dhm_node *node, dhi_node_work *work) {
    if (node->info.input_count < 2 || !work->inputs[0] || !work->inputs[1])
        return DHM_OK;
    dhm_value value = *work->inputs[0];
    value.name = node->info.output_count ? node->info.outputs[0] : node->info.name;
    value.dtype = work->inputs[1]->dtype;
    work->outputs[0] = dhi_arena_copy(&self->trace->arena, &value, 1, sizeof value);
    return dhi_allocated(work->outputs[0], self->error);
}

static dhm_status find_outputs(measurer *self, const dhi_scope *scope, const dhm_node *node) {
    dhi_node_work *work = &scope->work[node->number];
    dhi_arena *arena = &self->trace->arena;
    work->output_count = node->info.output_count ? node->info.output_count : 1;
    work->outputs = dhi_arena_alloc(arena, work->output_count, sizeof *work->outputs);
    DHI_TRY(dhi_allocated(work->outputs, self->error));
    for (size_t i = 0; i < work->output_count; i++)
        DHI_TRY(dhi_resolve_value(self->dims, scope, arena, dhm_node_output(node, i),
                                  &work->outputs[i], self->error));
    if (is_known(work->outputs[0]))
        return DHM_OK;
    if (has_logged_shapes(scope, node, true))
        work->outputs[0] = work->site->logged_output;
    else if (dhi_same(node->info.op, "DequantizeLinear"))
        return infer_dequantized(self, node, work);
    return DHM_OK;
}

static dhm_status note_symbols(measurer *self, const dhm_value *value) {
    for (size_t i = 0; value && i < value->shape.rank; i++)
        for (dhi_str rest = dhi_str_of(dhm_value_symbol(value, i)), name;
             dhi_next_symbol(&rest, &name);) {
            bool added;
            DHI_TRY(dhi_allocated(dhi_table_put(&self->unknown, name.data, name.size, &added),
                                  self->error));
            bool is_given = false;
            for (size_t j = 0; j < self->dims.count; j++)
                is_given |= !self->dims.items[j].scope.size &&
                            dhi_str_equal(self->dims.items[j].name, name);
            if (added && !is_given && strlen(self->symbols) < sizeof self->symbols / 2)
                dhi_append(self->symbols, sizeof self->symbols, ", ", "%.*s", DHI_STR_ARGS(name));
        }
    return DHM_OK;
}

static dhm_status measure_node(measurer *self, const dhi_scope *scope, const dhm_node *node) {
    dhi_node_work *work = &scope->work[node->number];
    DHI_TRY(find_inputs(self, scope, node));
    DHI_TRY(find_outputs(self, scope, node));
    if (node->op.is_heavy)
        dhi_count_flops(node, work);
    if (!work->family || !work->site || !isnan(work->flops))
        return DHM_OK;
    DHI_TRY(note_symbols(self, work->outputs[0]));
    for (size_t i = 0; i < node->info.input_count; i++)
        DHI_TRY(note_symbols(self, work->inputs[i]));
    return DHM_OK;
}

static bool is_quantized(const dhi_scope *scope, const dhm_node *node) {
    const dhm_node *producer = producer_of(scope, node, 0);
    return producer && producer->op.is_quantization;
}

/* A backend may compute in other types than the graph has, so the graph is believed only where the
 * kernel is known to keep them. A comparison computes in the type of its input, as does a heavy op
 * that reads integers. */
static const char *find_dtype(const dhi_scope *scope, const dhi_site *site) {
    const char *named = dhi_dtype_in_name(dhi_kernel_of(site));
    if (named || !dhi_does_work(site) || !scope || !scope->work)
        return named;
    const dhm_node *lead = site->what.node_count ? site->what.nodes[0] : NULL;
    bool is_node = lead && dhi_kernel_is_node(site->kernel, lead);
    if (!lead || !(is_node || (site->keeps_dtypes && !is_quantized(scope, lead))))
        return NULL;
    const dhi_node_work *work = &scope->work[lead->number];
    const char *dtype = dhm_value_dtype(work->outputs[0]);
    const char *read = lead->info.input_count ? dhm_value_dtype(work->inputs[0]) : dtype;
    return dhi_same(dtype, "bool") || (lead->op.is_heavy && dhi_is_integer_dtype(read)) ? read
                                                                                        : dtype;
}

/* A quantized kernel reads the integers, and not what a dequantize node would have made of them. */
static double bytes_read(const dhi_scope *scope, const dhm_node *node, size_t position) {
    const dhi_node_work *work = &scope->work[node->number];
    const dhm_node *producer = producer_of(scope, node, position);
    const dhi_node_work *made = producer ? &scope->work[producer->number] : NULL;
    if (!node->info.inputs[position][0] || (producer && dhi_node_is_bookkeeping(producer)))
        return 0;
    if (made && made->site == work->site)
        return 0;
    /* A kernel that is given both of a quantize and a dequantize did one, between the two types. */
    dhi_nodes readers = scope->index.consumers[node->number];
    if (!position && node->op.is_quantization && readers.count &&
        readers.items[0]->op.is_quantization &&
        scope->work[readers.items[0]->number].site == work->site)
        return dhi_bytes_of(work->outputs[0]);
    bool is_absorbed = made && producer->op.is_quantization && producer->info.input_count &&
                       dhi_is_integer_dtype(dhm_value_dtype(made->inputs[0])) &&
                       (!made->site || dhi_is_integer_dtype(work->site->dtype));
    return dhi_bytes_of(is_absorbed ? made->inputs[0] : work->inputs[position]);
}

static double bytes_written(const dhi_scope *scope, const dhm_node *node) {
    const dhi_node_work *work = &scope->work[node->number];
    dhi_nodes readers = scope->index.consumers[node->number];
    bool leaves = !readers.count;
    for (size_t i = 0; !leaves && i < readers.count; i++)
        leaves = scope->work[readers.items[i]->number].site != work->site;
    if (!leaves)
        return 0;
    if (readers.count == 1 && readers.items[0]->op.is_quantization &&
        dhi_is_integer_dtype(work->site->dtype) && !node->op.is_quantization) {
        const dhi_node_work *next = &scope->work[readers.items[0]->number];
        work = dhi_elements_of(next->outputs[0]) == dhi_elements_of(work->outputs[0]) ? next : work;
    }
    double bytes = dhi_bytes_of(work->outputs[0]);
    for (size_t i = 1; i < work->output_count; i++)
        bytes += work->outputs[i] ? dhi_bytes_of(work->outputs[i]) : 0;
    return bytes;
}

/* These read no more of an operand than they write, however large it is. */
static bool picks_elements(const dhm_node *node) {
    static const char *const parts[] = {"embedding", "gather", "index", "slice", "select"};
    for (size_t i = 0; i < DHI_COUNT(parts); i++)
        if (dhi_name_mentions(node->op.name, parts[i]))
            return true;
    return false;
}

/* How much of an operand an op changes in place is not in its shapes. */
static double count_bytes(const dhi_scope *scope, const dhm_node *node) {
    if (node->mutates || node->subgraphs.count)
        return NAN;
    double most = picks_elements(node) ? dhi_bytes_of(scope->work[node->number].outputs[0]) : NAN;
    double bytes = bytes_written(scope, node);
    for (size_t i = 0; i < node->info.input_count; i++) {
        double read = bytes_read(scope, node, i);
        bytes += read > most ? most : read;
    }
    return bytes;
}

static dhm_status prepare_scope(measurer *self, dhi_scope *scope) {
    scope->work =
        dhi_arena_alloc(&self->trace->arena, scope->method->nodes.count, sizeof *scope->work);
    return dhi_allocated(scope->work, self->error);
}

static dhm_status measure_scope(measurer *self, dhi_scope *scope) {
    for (size_t i = 0; i < scope->method->nodes.count; i++)
        DHI_TRY(measure_node(self, scope, scope->method->nodes.items[i]));
    return dhi_list_operands(scope, &self->trace->arena, self->error);
}

static dhm_status count_scopes_bytes(measurer *self, dhi_scope *scope) {
    (void)self;
    for (size_t i = 0; i < scope->method->nodes.count; i++)
        if (scope->work[i].site)
            scope->work[i].bytes = count_bytes(scope, scope->method->nodes.items[i]);
    return DHM_OK;
}

static dhm_status for_each_graph(measurer *self, const dhm_profile *profile,
                                 dhm_status (*step)(measurer *, dhi_scope *)) {
    for (size_t i = 0; i < profile->ran.count; i++) {
        dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        if (scope->method)
            DHI_TRY(step(self, scope));
    }
    return DHM_OK;
}

static dhm_status remark_on_dims(measurer *self) {
    for (size_t i = 0; i < self->dims.count; i++)
        if (!self->dims.items[i].is_used)
            DHI_TRY(dhi_trace_warn(self->trace, self->error, "--dim %.200s names no symbolic size",
                                   self->trace->options.dims[i]));
    if (!self->symbols[0])
        return DHM_OK;
    return dhi_trace_note(self->trace, self->error,
                          "FLOPs that depend on %s are left out; --dim NAME=VALUE supplies a size",
                          self->symbols);
}

static dhm_status measure(measurer *self, dhm_profile *profile) {
    dhi_trace *trace = self->trace;
    DHI_TRY(dhi_read_dims(trace, &self->dims, self->error));
    DHI_TRY(for_each_graph(self, profile, prepare_scope));
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_scope *scope = dhi_scope_of(profile, trace->sites.items[i].method);
        if (scope && scope->work && dhi_does_work(&trace->sites.items[i]))
            note_claims(scope, &trace->sites.items[i]);
    }
    DHI_TRY(for_each_graph(self, profile, measure_scope));
    for (size_t i = 0; i < trace->sites.count; i++) {
        dhi_site *site = &trace->sites.items[i];
        if (!site->dtype)
            site->dtype = find_dtype(dhi_scope_of(profile, site->method), site);
    }
    DHI_TRY(for_each_graph(self, profile, count_scopes_bytes));
    return remark_on_dims(self);
}

dhm_status dhi_measure_work(dhm_profile *profile, dhm_error *error) {
    measurer self = {.trace = &profile->trace, .error = error};
    dhm_status status = measure(&self, profile);
    dhi_table_free(&self.unknown);
    return status;
}
