#include "correlate/named_nodes.h"

dhi_str dhi_name_family(dhi_str name) {
    size_t end = name.size;
    while (end && dhi_is_digit(name.data[end - 1]))
        end--;
    return end && end < name.size && name.data[end - 1] == '_' ? dhi_str_first(name, end - 1)
                                                               : name;
}

static bool has_weights(const dhi_index *index, const dhm_node *node) {
    static const char *const ops[] = {"Conv", "ConvTranspose", "Gemm"};
    dhi_nodes inputs = index->producers[node->number];
    if (node->graph->parent)
        return false;
    if (dhi_same(node->info.op, "MatMul"))
        return inputs.count == 2 && inputs.items[0] && !inputs.items[1];
    return dhi_str_among(dhi_str_of(node->info.op), ops, DHI_COUNT(ops));
}

/* Whether another export could give its name to another layer. */
static bool is_numbered_layer(const dhi_index *index, const dhm_node *node) {
    return has_weights(index, node) && !dhi_name_is_scoped(dhi_str_of(node->info.name));
}

/* A product and the addition of its bias may go by the addition's name. */
static const dhm_node *bias_of(const dhi_index *index, const dhm_node *node) {
    dhi_nodes readers = index->consumers[node->number];
    if (!dhi_same(node->info.op, "MatMul") || readers.count != 1)
        return node;
    const dhm_node *sum = readers.items[0];
    dhi_nodes terms = index->producers[sum->number];
    bool is_bias =
        dhi_same(sum->info.op, "Add") && terms.count == 2 && (!terms.items[0] || !terms.items[1]);
    return is_bias ? sum : node;
}

const dhm_node *dhi_naming_product_of(const dhi_naming *naming, const dhm_node *bias) {
    const dhi_index *index = naming->partition->index;
    dhi_nodes terms = index->producers[bias->number];
    for (size_t i = 0; i < terms.count; i++) {
        const dhm_node *term = terms.items[i];
        if (term && !naming->mentioned[term->number] && bias_of(index, term) == bias)
            return term;
    }
    return NULL;
}

static dhi_slot *family_slot(const dhi_naming *naming, dhi_str name) {
    dhi_str family = dhi_name_family(name);
    return dhi_table_find(&naming->families, family.data, family.size);
}

static dhm_status list_node(dhi_naming *naming, const dhm_node *node) {
    const dhi_index *index = naming->partition->index;
    for (size_t i = 0; i < node->info.output_count; i++) {
        const char *value = node->info.outputs[i];
        bool added;
        dhi_slot *slot = dhi_table_put(&naming->by_output, value, strlen(value), &added);
        DHI_TRY(dhi_allocated(slot, naming->error));
        slot->pointer = added ? (void *)node : NULL;
    }
    if (!is_numbered_layer(index, node))
        return DHM_OK;
    dhi_str family = dhi_name_family(dhi_str_of(bias_of(index, node)->info.name));
    return dhi_allocated(dhi_table_put(&naming->families, family.data, family.size, NULL),
                         naming->error);
}

dhm_status dhi_naming_start(dhi_naming *naming, dhi_partition *partition, dhm_error *error) {
    const dhi_node_vec *nodes = &partition->index->method->nodes;
    *naming = (dhi_naming){.partition = partition, .error = error};
    naming->mentioned = dhi_calloc(nodes->count, sizeof *naming->mentioned);
    DHI_TRY(dhi_allocated(naming->mentioned, error));
    for (size_t i = 0; i < nodes->count; i++)
        DHI_TRY(list_node(naming, nodes->items[i]));
    return DHM_OK;
}

void dhi_naming_free(dhi_naming *naming) {
    dhi_table_free(&naming->by_output);
    dhi_table_free(&naming->families);
    free(naming->mentioned);
}

const dhm_node *dhi_naming_find(const dhi_naming *naming, dhi_str name) {
    if (!name.size)
        return NULL;
    const dhi_slot *slot = dhi_table_find(&naming->partition->index->by_name, name.data, name.size);
    slot = slot ? slot : dhi_table_find(&naming->by_output, name.data, name.size);
    const dhm_node *node = slot ? slot->pointer : NULL;
    return node && node->info.has_handle ? node : NULL;
}

/* A runtime calls the layers that it makes by their type and a number, as "Add_812", and adds "_0"
 * to a name that is taken. */
static bool may_be_runtimes_own(dhi_str name) {
    static const char *const types[] = {"Add", "MatMul"};
    return dhi_str_among(dhi_name_family(name), types, DHI_COUNT(types)) ||
           dhi_str_ends(name, "_0");
}

const dhm_node *dhi_naming_mention(dhi_naming *naming, dhi_str name) {
    const dhm_node *node = dhi_naming_find(naming, name);
    dhi_slot *family =
        name.size ? family_slot(naming, node ? dhi_str_of(node->info.name) : name) : NULL;
    if (node)
        naming->mentioned[node->number] = true;
    if (node && family)
        family->number = true;
    else if (family && !may_be_runtimes_own(name) &&
             !dhi_table_find(&naming->partition->index->by_name, name.data, name.size))
        dhi_evidence_rule_out(&naming->evidence, "it has no %.*s, which ran", DHI_STR_ARGS(name));
    return node;
}

dhm_status dhi_naming_claim(dhi_naming *naming, dhi_site *site, dhm_match match, dhi_nodes nodes) {
    dhi_trace *trace = naming->partition->trace;
    const dhm_node **kept =
        dhi_arena_copy(&trace->arena, (const void *)nodes.items, nodes.count, sizeof(dhm_node *));
    dhm_handle *handles = dhi_arena_alloc(&trace->arena, nodes.count, sizeof *handles);
    DHI_TRY(dhi_allocated(kept && handles, naming->error));
    dhi_sort_nodes(kept, nodes.count);
    size_t count = 0;
    for (size_t i = 0; i < nodes.count; i++)
        if (!count || kept[i] != kept[count - 1]) {
            handles[count] = kept[i]->info.handle;
            kept[count++] = kept[i];
        }
    site->what.nodes = kept;
    site->what.node_count = count;
    naming->evidence.agreements++;
    return dhi_site_decide(trace, site, match, handles, count, naming->error);
}

/* A table that lost its last lines looks like that of a shorter model. */
#define NEVER_RAN "its %.200s never ran, unless the trace is cut off"

/* A scoped name means the same layer in any export, so the other rows hold without it. */
static void weigh_absences(dhi_naming *naming) {
    const dhi_index *index = naming->partition->index;
    for (size_t i = 0; i < index->method->nodes.count; i++) {
        const dhm_node *node = index->method->nodes.items[i];
        const dhm_node *named = bias_of(index, node);
        if (!has_weights(index, node) || naming->mentioned[i] || naming->mentioned[named->number])
            continue;
        if (!is_numbered_layer(index, node))
            dhi_evidence_contradict(&naming->evidence, NEVER_RAN, named->info.name);
        else if (family_slot(naming, dhi_str_of(named->info.name))->number)
            dhi_evidence_rule_out(&naming->evidence, NEVER_RAN, named->info.name);
    }
}

dhm_status dhi_naming_conclude(dhi_naming *naming, bool is_complete) {
    dhi_trace *trace = naming->partition->trace;
    const char *map = dhi_map_label(naming->partition->profile->map);
    const dhi_evidence *evidence = &naming->evidence;
    if (is_complete)
        weigh_absences(naming);
    if (!evidence->contradictions)
        return DHM_OK;
    if (!dhi_evidence_refutes(evidence) || trace->options.force)
        return dhi_trace_warn(trace, naming->error,
                              "%s may be another export, so pass the model that ran: %s", map,
                              evidence->examples);
    return dhi_fail(naming->error, DHM_ERROR_MISMATCH,
                    "%s does not belong to this trace: %s; --force overrides", map,
                    evidence->examples);
}
