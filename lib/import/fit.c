#include "import/fit.h"

#include <inttypes.h>
#include <stdio.h>

/* An unrolled loop gives one handle to any number of nodes, and of instructions. */
enum { MOST_NODES = 256 };

dhi_str dhi_kernel_name(const char *kernel) {
    dhi_str name = dhi_str_of(kernel);
    size_t scope = dhi_str_find_last(name, "::");
    name = dhi_str_from(name, scope == DHI_NOWHERE ? 0 : scope + 2);
    return dhi_str_first(name, dhi_str_find(name, "."));
}

dhi_str dhi_node_op_name(const char *op) {
    const char *dot = op && !strstr(op, "::") ? strchr(op, '.') : NULL;
    return dhi_kernel_name(dot ? dot + 1 : op);
}

/* Strips what functionalisation, out variants and dimension orders add to a name. */
static dhi_str stem(dhi_str name) {
    static const char *const suffixes[] = {"_", "_out", "_functional", "_copy", "_dim_order"};
    while (dhi_str_strip_prefix(&name, "_") || dhi_str_strip_prefix(&name, "et_"))
        continue;
    for (size_t i = 0; i < DHI_COUNT(suffixes); i++)
        dhi_str_strip_suffix(&name, suffixes[i]);
    return name;
}

bool dhi_kernel_is_node(const char *kernel, const dhm_node *node) {
    return kernel && node->info.op &&
           dhi_str_equal(stem(dhi_kernel_name(kernel)), stem(dhi_node_op_name(node->info.op)));
}

static bool is_quantization(dhi_str name) {
    return dhi_str_starts(name, "quantize_") || dhi_str_starts(name, "dequantize_") ||
           dhi_str_starts(name, "choose_qparams") || dhi_str_is(name, "QuantizeLinear") ||
           dhi_str_is(name, "DequantizeLinear");
}

bool dhi_node_is_quantization(const dhm_node *node) {
    return is_quantization(dhi_node_op_name(node->info.op));
}

/* Passes that run after a record is taken insert these, or swap one for another, freely. */
static bool only_moves_data(dhi_str name) {
    static const char *const names[] = {"copy",  "clone",  "to",  "view",
                                        "alias", "detach", "h2d", "d2h"};
    return dhi_str_among(name, names, DHI_COUNT(names));
}

/* Late passes also fuse quantize and dequantize nodes into the kernel between them. */
static bool may_stand_for(dhi_str kernel, const dhm_node *node) {
    dhi_str op = stem(dhi_node_op_name(node->info.op));
    if (!node->info.op || dhi_str_equal(kernel, op) || dhi_str_starts(kernel, "quantized_") ||
        (node->info.source_op &&
         dhi_str_equal(kernel, stem(dhi_node_op_name(node->info.source_op)))))
        return true;
    if (dhi_str_starts(kernel, "embedding_"))
        return dhi_str_is(op, "embedding") || is_quantization(op);
    return only_moves_data(kernel) &&
           (only_moves_data(op) || dhi_str_is(op, "squeeze") || dhi_str_is(op, "unsqueeze"));
}

static bool runs_unlisted(const dhm_node *node) {
    return node->graph->parent || !node->info.has_handle;
}

dhm_status dhi_fitter_build(dhi_fitter *fitter, const dhi_index *index, dhm_error *error) {
    *fitter = (dhi_fitter){.index = index};
    for (size_t i = 0; i < index->method->nodes.count; i++) {
        const dhm_node *node = index->method->nodes.items[i];
        dhi_str op = stem(dhi_node_op_name(node->info.op));
        if (runs_unlisted(node) && !dhi_table_put(&fitter->unlisted, op.data, op.size, NULL))
            return dhi_no_memory(error);
    }
    return DHM_OK;
}

void dhi_fitter_free(dhi_fitter *fitter) {
    dhi_table_free(&fitter->unlisted);
}

static bool is_late_fusion(dhi_str kernel) {
    return dhi_str_starts(kernel, "quantized_") || dhi_str_starts(kernel, "embedding_");
}

static bool may_go_unlisted(const dhi_fitter *fitter, const dhi_call *call) {
    const dhi_index *index = fitter->index;
    if (index->method->listing != DHI_LISTS_TOP_LEVEL)
        return index->method->listing == DHI_LISTS_SOME;
    if (call->kind == DHM_INSTRUCTION_DELEGATE || call->kind == DHM_INSTRUCTION_JUMP)
        return index->has_subgraphs || !index->method->nodes.count;
    if (!call->kernel || !index->method->nodes.count ||
        dhi_str_starts(dhi_str_of(call->kernel), "executorch_prim::"))
        return true;
    dhi_str name = stem(dhi_kernel_name(call->kernel));
    return only_moves_data(name) || dhi_str_starts(name, "sym_") ||
           dhi_table_find(&fitter->unlisted, name.data, name.size) ||
           (index->has_subgraphs && (dhi_str_is(name, "select") || is_late_fusion(name)));
}

/* Some registrations log a kernel with no namespace, and under another overload. */
static bool is_programs_kernel(const char *op, const char *kernel) {
    const char *scope = strstr(op, "::");
    return dhi_same(op, kernel) || (scope && dhi_same(scope + 2, kernel)) ||
           (!strstr(kernel, "::") && dhi_str_equal(dhi_kernel_name(op), dhi_kernel_name(kernel)));
}

/* An op of the instruction's nodes where the kernel stands for none of them; otherwise NULL. */
static const char *contradicting_node(const dhi_index *index, const dhm_instruction *listed,
                                      dhi_str kernel) {
    const char *op = NULL;
    size_t seen = 0;
    for (size_t i = 0; i < listed->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, listed->handles[i]);
        for (size_t j = 0; j < nodes.count; j++) {
            if (++seen > MOST_NODES || may_stand_for(kernel, nodes.items[j]))
                return NULL;
            op = op ? op : nodes.items[j]->info.op;
        }
    }
    return op;
}

/* The op that contradicts the kernel, or NULL. */
static const char *contradiction(const dhi_index *index, const dhm_instruction *listed,
                                 const char *kernel) {
    if (listed->op && index->method->listing == DHI_LISTS_ALL)
        return is_programs_kernel(listed->op, kernel) ? NULL : listed->op;
    dhi_str name = stem(dhi_kernel_name(kernel));
    if (listed->op) {
        bool same = dhi_str_equal(name, stem(dhi_kernel_name(listed->op))) ||
                    dhi_str_equal(name, stem(dhi_node_op_name(listed->op)));
        return same ? NULL : listed->op;
    }
    /* Symbolic arithmetic is renamed at will, and logs no name of its own. */
    if (dhi_str_starts(dhi_str_of(kernel), "executorch_prim::") || dhi_str_starts(name, "sym_"))
        return NULL;
    return contradicting_node(index, listed, name);
}

static const char *kind_words(dhm_instruction_kind kind) {
    static const char *const words[] = {"a kernel call", "a delegate call", "a jump", "a move",
                                        "a free"};
    return words[kind];
}

/* What the map has at the call's place, where that contradicts it; otherwise NULL. */
static const char *mismatch(const dhi_fitter *fitter, const dhi_call *call) {
    const dhm_instruction *listed = dhm_method_find_instruction(fitter->index->method, call->index);
    if (!listed)
        return may_go_unlisted(fitter, call) ? NULL : "nothing";
    if (listed->kind != call->kind)
        return kind_words(listed->kind);
    if (call->backend && listed->backend && !dhi_same(call->backend, listed->backend))
        return listed->backend;
    return call->kernel ? contradiction(fitter->index, listed, call->kernel) : NULL;
}

bool dhi_call_fits(const dhi_fitter *fitter, const dhi_call *call, char why[DHI_WHY_SIZE]) {
    const char *other = mismatch(fitter, call);
    const char *actual = call->kernel    ? call->kernel
                         : call->backend ? call->backend
                                         : kind_words(call->kind);
    if (other)
        (void)snprintf(why, DHI_WHY_SIZE,
                       "instruction %" PRIu32 " is %.120s, but the map has %.120s there",
                       call->index, actual, other);
    return !other;
}

dhi_str dhi_telling_name(const char *kernel) {
    if (!kernel || dhi_str_starts(dhi_str_of(kernel), "executorch_prim::"))
        return (dhi_str){0};
    dhi_str name = stem(dhi_kernel_name(kernel));
    bool is_lenient = only_moves_data(name) || is_late_fusion(name) ||
                      dhi_str_starts(name, "sym_") || dhi_str_is(name, "select");
    return is_lenient ? (dhi_str){0} : name;
}

/* What contradiction() lets through at the instruction. */
static bool listed_clues(const dhi_index *index, const dhm_instruction *listed,
                         dhi_clue_visitor *visit, void *context) {
    if (listed->op)
        return visit(context, listed->index, stem(dhi_kernel_name(listed->op))) &&
               visit(context, listed->index, stem(dhi_node_op_name(listed->op)));
    size_t seen = 0;
    for (size_t i = 0; i < listed->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, listed->handles[i]);
        for (size_t j = 0; j < nodes.count; j++) {
            const dhm_node_info *info = &nodes.items[j]->info;
            if (++seen > MOST_NODES)
                return visit(context, listed->index, (dhi_str){0});
            if (!visit(context, listed->index, stem(dhi_node_op_name(info->op))) ||
                (info->source_op &&
                 !visit(context, listed->index, stem(dhi_node_op_name(info->source_op)))))
                return false;
        }
    }
    return seen || visit(context, listed->index, (dhi_str){0});
}

/* What may_go_unlisted() lets through. */
static bool unlisted_clues(const dhm_method *method, dhi_clue_visitor *visit, void *context) {
    if (method->listing == DHI_LISTS_ALL)
        return true;
    if (method->listing == DHI_LISTS_SOME || !method->nodes.count)
        return visit(context, DHI_ANY_INSTRUCTION, (dhi_str){0});
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        dhi_str op = stem(dhi_node_op_name(node->info.op));
        if (runs_unlisted(node) && op.size && !visit(context, DHI_ANY_INSTRUCTION, op))
            return false;
    }
    return true;
}

bool dhi_fitter_clues(const dhi_fitter *fitter, dhi_clue_visitor *visit, void *context) {
    const dhm_method *method = fitter->index->method;
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *listed = &method->instructions.items[i].call;
        if (listed->kind == DHM_INSTRUCTION_KERNEL &&
            !listed_clues(fitter->index, listed, visit, context))
            return false;
    }
    return unlisted_clues(method, visit, context);
}
