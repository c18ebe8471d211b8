#include "import/call_check.h"

#include <inttypes.h>
#include <stdio.h>

/* An unrolled loop gives one handle to any number of nodes, and of instructions. */
enum { MOST_NODES = 256 };

/* Passes that run after a record is taken insert these, or swap one for another, freely. */
static bool only_moves_data(dhi_str name) {
    static const char *const names[] = {"copy",  "clone",  "to",  "view",
                                        "alias", "detach", "h2d", "d2h"};
    return dhi_str_among(name, names, DHI_COUNT(names));
}

/* Late passes also fuse quantize and dequantize nodes into the kernel between them. */
static bool is_late_fusion(dhi_str kernel) {
    return dhi_str_starts(kernel, "quantized_") || dhi_str_starts(kernel, "embedding_");
}

static dhi_str source_stem(const dhm_node *node) {
    return dhi_op_stem(dhi_node_op_name(node->info.source_op));
}

static dhi_fitness fit_node(dhi_str kernel, const dhm_node *node) {
    dhi_str op = node->op.stem;
    dhi_str unfused = kernel;
    bool is_quantized = dhi_str_strip_prefix(&unfused, "quantized_");
    if (!node->info.op)
        return DHI_FIT_ALLOWED;
    if (dhi_str_equal(kernel, op) || dhi_str_equal(unfused, op) ||
        (node->info.source_op && dhi_str_equal(unfused, source_stem(node))))
        return DHI_FIT_AGREES;
    bool is_packed_embedding = dhi_str_starts(kernel, "embedding_") &&
                               (dhi_str_is(op, "embedding") || dhi_is_quantization(op));
    bool is_other_move =
        only_moves_data(kernel) &&
        (only_moves_data(op) || dhi_str_is(op, "squeeze") || dhi_str_is(op, "unsqueeze"));
    return is_quantized || is_packed_embedding || is_other_move ? DHI_FIT_ALLOWED
                                                                : DHI_FIT_CONTRADICTS;
}

/* A record lists no instruction of a body, and none whose node lost its handle to a late pass. An
 * op that is written in place always loses it, even where other parts of its source op are listed.
 */
static bool may_run_unlisted(const dhi_fitter *fitter, const dhm_node *node) {
    return node->graph->parent || !fitter->is_listed[node->number] ||
           dhi_str_is(node->op.stem, "index_put");
}

static bool keep_unlisted(void *context, uint32_t instruction, dhi_str name) {
    (void)instruction;
    return dhi_table_put(context, name.data, name.size, NULL) != NULL;
}

static bool visit_unlisted_ops(const dhi_fitter *fitter, dhi_clue_visitor *visit, void *context) {
    const dhi_node_vec *nodes = &fitter->index->method->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        const dhi_str names[] = {nodes->items[i]->op.stem, source_stem(nodes->items[i])};
        for (size_t j = 0; j < DHI_COUNT(names) && may_run_unlisted(fitter, nodes->items[i]); j++)
            if (names[j].size && !visit(context, DHI_ANY_INSTRUCTION, names[j]))
                return false;
    }
    return true;
}

static void mark_listed(dhi_fitter *fitter, const dhm_instruction *listed) {
    for (size_t i = 0; i < listed->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(fitter->index, listed->handles[i]);
        for (size_t j = 0; j < nodes.count && !fitter->is_listed[nodes.items[j]->number]; j++)
            fitter->is_listed[nodes.items[j]->number] = true;
    }
}

dhm_status dhi_fitter_build(dhi_fitter *fitter, const dhi_index *index, dhm_error *error) {
    const dhm_method *method = index->method;
    *fitter = (dhi_fitter){index, dhi_calloc(method->nodes.count, sizeof(bool))};
    DHI_TRY(dhi_allocated(fitter->is_listed, error));
    for (size_t i = 0; i < method->instructions.count; i++)
        mark_listed(fitter, &method->instructions.items[i]->call);
    return dhi_allocated(visit_unlisted_ops(fitter, keep_unlisted, &fitter->unlisted), error);
}

void dhi_fitter_free(dhi_fitter *fitter) {
    free(fitter->is_listed);
    dhi_table_free(&fitter->unlisted);
}

static dhi_fitness fit_unlisted(const dhi_fitter *fitter, const dhi_call *call) {
    const dhi_index *index = fitter->index;
    if (index->method->listing != DHI_LISTS_TOP_LEVEL)
        return index->method->listing == DHI_LISTS_SOME ? DHI_FIT_ALLOWED : DHI_FIT_IMPOSSIBLE;
    if (!index->method->nodes.count)
        return DHI_FIT_ALLOWED;
    if (call->kind == DHM_INSTRUCTION_DELEGATE || call->kind == DHM_INSTRUCTION_JUMP)
        return index->has_subgraphs ? DHI_FIT_ALLOWED : DHI_FIT_IMPOSSIBLE;
    if (!call->kernel || dhi_kernel_is_primitive(call->kernel))
        return DHI_FIT_ALLOWED;
    dhi_str name = dhi_kernel_stem(call->kernel);
    bool is_known = only_moves_data(name) || dhi_kernel_is_bookkeeping(call->kernel) ||
                    dhi_table_find(&fitter->unlisted, name.data, name.size) ||
                    (index->has_subgraphs && (dhi_str_is(name, "select") || is_late_fusion(name)));
    return is_known ? DHI_FIT_ALLOWED : DHI_FIT_CONTRADICTS;
}

/* Some registrations log a kernel with no namespace, and under another overload. */
static bool is_programs_kernel(const char *op, const char *kernel) {
    const char *scope = strstr(op, "::");
    return dhi_same(op, kernel) || (scope && dhi_same(scope + 2, kernel)) ||
           (!strstr(kernel, "::") && dhi_str_equal(dhi_kernel_name(op), dhi_kernel_name(kernel)));
}

/* The best fit of any of the instruction's nodes. `*op` gets the first one's op. */
static dhi_fitness fit_nodes(const dhi_index *index, const dhm_instruction *listed, dhi_str kernel,
                             const char **op) {
    dhi_fitness best = DHI_FIT_CONTRADICTS;
    size_t seen = 0;
    for (size_t i = 0; i < listed->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, listed->handles[i]);
        for (size_t j = 0; j < nodes.count && best != DHI_FIT_AGREES; j++) {
            if (++seen > MOST_NODES)
                return DHI_FIT_ALLOWED;
            dhi_fitness fit = fit_node(kernel, nodes.items[j]);
            best = fit < best ? fit : best;
            *op = seen == 1 ? nodes.items[j]->info.op : *op;
        }
    }
    return seen ? best : DHI_FIT_ALLOWED;
}

static dhi_fitness fit_kernel(const dhi_index *index, const dhm_instruction *listed,
                              const char *kernel, const char **op) {
    *op = listed->op;
    /* No pass runs between a program and its trace. */
    if (listed->op && index->method->listing == DHI_LISTS_ALL)
        return is_programs_kernel(listed->op, kernel) ? DHI_FIT_AGREES : DHI_FIT_IMPOSSIBLE;
    dhi_str name = dhi_kernel_stem(kernel);
    if (listed->op) {
        bool same = dhi_str_equal(name, dhi_kernel_stem(listed->op)) ||
                    dhi_str_equal(name, dhi_op_stem(dhi_node_op_name(listed->op)));
        return same ? DHI_FIT_AGREES : DHI_FIT_CONTRADICTS;
    }
    /* Symbolic arithmetic is renamed at will, and logs no name of its own. */
    if (dhi_kernel_is_primitive(kernel) || dhi_kernel_is_bookkeeping(kernel))
        return DHI_FIT_ALLOWED;
    return fit_nodes(index, listed, name, op);
}

static const char *kind_words(dhm_instruction_kind kind) {
    static const char *const words[] = {"a kernel call", "a delegate call", "a jump", "a move",
                                        "a free"};
    return words[kind];
}

/* `*there` gets what the map has at the call's place. The exporter numbers a record's instructions
 * as it writes the program, so no pass explains a call of the wrong kind. */
static dhi_fitness fit_place(const dhi_fitter *fitter, const dhi_call *call, const char **there) {
    const dhm_instruction *listed = dhm_method_find_instruction(fitter->index->method, call->index);
    *there = listed ? kind_words(listed->kind) : "nothing";
    if (!listed)
        return fit_unlisted(fitter, call);
    if (listed->kind != call->kind)
        return DHI_FIT_IMPOSSIBLE;
    if (call->backend && listed->backend && !dhi_same(call->backend, listed->backend)) {
        *there = listed->backend;
        return DHI_FIT_IMPOSSIBLE;
    }
    if (call->kernel)
        return fit_kernel(fitter->index, listed, call->kernel, there);
    return call->kind == DHM_INSTRUCTION_DELEGATE ? DHI_FIT_AGREES : DHI_FIT_ALLOWED;
}

static void explain(char why[DHI_WHY_SIZE], uint32_t index, const char *name, const char *there) {
    (void)snprintf(why, DHI_WHY_SIZE,
                   "instruction %" PRIu32 " is %.120s, but the map has %.120s there", index, name,
                   there);
}

bool dhi_runs_other_op(const dhi_index *index, const dhm_instruction *call,
                       char why[DHI_WHY_SIZE]) {
    const char *there = "";
    if (dhi_kernel_is_bookkeeping(call->op) ||
        fit_nodes(index, call, dhi_kernel_stem(call->op), &there) != DHI_FIT_CONTRADICTS)
        return false;
    explain(why, call->index, call->op, there);
    return true;
}

dhi_fitness dhi_fit_call(const dhi_fitter *fitter, const dhi_call *call, char why[DHI_WHY_SIZE]) {
    const char *there;
    dhi_fitness fit = fit_place(fitter, call, &there);
    const char *name = call->kernel ? call->kernel : call->backend;
    if (fit >= DHI_FIT_CONTRADICTS)
        explain(why, call->index, name ? name : kind_words(call->kind), there);
    return fit;
}

void dhi_weigh_fit(dhi_evidence *evidence, dhi_fitness fit, const char *why) {
    evidence->agreements += fit == DHI_FIT_AGREES;
    if (fit == DHI_FIT_CONTRADICTS)
        dhi_evidence_contradict(evidence, "%s", why);
    else if (fit == DHI_FIT_IMPOSSIBLE)
        dhi_evidence_rule_out(evidence, "%s", why);
}

dhi_str dhi_telling_name(const char *kernel) {
    if (!kernel || dhi_kernel_is_primitive(kernel))
        return (dhi_str){0};
    dhi_str name = dhi_kernel_stem(kernel);
    bool is_lenient = only_moves_data(name) || is_late_fusion(name) ||
                      dhi_kernel_is_bookkeeping(kernel) || dhi_str_is(name, "select");
    return is_lenient ? (dhi_str){0} : name;
}

/* Visits the names that fit_kernel() accepts at the instruction. */
static bool listed_clues(const dhi_index *index, const dhm_instruction *listed,
                         dhi_clue_visitor *visit, void *context) {
    if (listed->op)
        return visit(context, listed->index, dhi_kernel_stem(listed->op)) &&
               visit(context, listed->index, dhi_op_stem(dhi_node_op_name(listed->op)));
    size_t seen = 0;
    for (size_t i = 0; i < listed->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, listed->handles[i]);
        for (size_t j = 0; j < nodes.count; j++) {
            const dhm_node *node = nodes.items[j];
            if (++seen > MOST_NODES)
                return visit(context, listed->index, (dhi_str){0});
            if (!visit(context, listed->index, node->op.stem) ||
                (node->info.source_op && !visit(context, listed->index, source_stem(node))))
                return false;
        }
    }
    return seen || visit(context, listed->index, (dhi_str){0});
}

/* Visits the names that fit_unlisted() accepts. */
static bool unlisted_clues(const dhi_fitter *fitter, dhi_clue_visitor *visit, void *context) {
    const dhm_method *method = fitter->index->method;
    if (method->listing == DHI_LISTS_ALL)
        return true;
    if (method->listing == DHI_LISTS_SOME || !method->nodes.count)
        return visit(context, DHI_ANY_INSTRUCTION, (dhi_str){0});
    return visit_unlisted_ops(fitter, visit, context);
}

bool dhi_fitter_clues(const dhi_fitter *fitter, dhi_clue_visitor *visit, void *context) {
    const dhm_method *method = fitter->index->method;
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *listed = &method->instructions.items[i]->call;
        if (listed->kind == DHM_INSTRUCTION_KERNEL &&
            !listed_clues(fitter->index, listed, visit, context))
            return false;
    }
    return unlisted_clues(fitter, visit, context);
}
