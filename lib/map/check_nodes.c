/* Lints a method's graph: operators with no handle, and handles on unrelated nodes. */
#include "map/check.h"
#include "map/op_names.h"

#include <inttypes.h>

bool dhi_node_is_operator(const dhm_node *node) {
    /* torch.fx's words, in a map that gives no `kind`. */
    static const char *const passive[] = {"placeholder", "get_attr", "output"};
    return node->info.kind == DHM_NODE_OPERATOR &&
           !dhi_str_among(dhi_str_of(node->info.op), passive, DHI_COUNT(passive));
}

bool dhi_node_owns_handle(const dhm_node *node) {
    return dhi_node_is_operator(node) && !node->op.is_quantization;
}

const char *dhi_source_difference(const dhm_node *a, const dhm_node *b) {
    if (a->info.origin && b->info.origin)
        return dhi_same(a->info.origin, b->info.origin) ? NULL : "origins";
    /* A body that two branches share takes the module of each. */
    if (a->info.module && b->info.module && a->graph == b->graph &&
        !dhi_same(a->info.module, b->info.module))
        return "modules";
    const dhm_frame *first = dhm_node_user_frame(a);
    const dhm_frame *second = dhm_node_user_frame(b);
    if (first && second && (first->line != second->line || !dhi_same(first->file, second->file)))
        return "source lines";
    return NULL;
}

/* For nodes with no difference: whether the map says enough of both for that to count. */
static bool share_a_source(const dhm_node *a, const dhm_node *b) {
    return (a->info.origin && b->info.origin) || (a->info.frame_count && b->info.frame_count) ||
           (a->info.source_op && dhi_same(a->info.source_op, b->info.source_op));
}

/* `leaders` is a union-find forest by node number. */
static size_t leader_of(size_t *leaders, size_t number) {
    while (leaders[number] != number)
        number = leaders[number] = leaders[leaders[number]];
    return number;
}

static void unite(size_t *leaders, const dhm_node *a, const dhm_node *b) {
    size_t leader = leader_of(leaders, b->number);
    leaders[leader_of(leaders, a->number)] = leader;
}

/* Puts a node with those of its producers, and the owner of its subgraph, that share its handle. */
static void follow_edges(const dhi_index *index, const dhm_node *node, size_t *leaders) {
    dhi_nodes producers = index->producers[node->number];
    for (size_t i = 0; i <= producers.count; i++) {
        const dhm_node *other = i < producers.count ? producers.items[i] : node->graph->parent;
        if (other && other->info.handle == node->info.handle)
            unite(leaders, node, other);
    }
}

static void report_reuse(dhm_findings *findings, const dhm_node *first, const dhm_node *node,
                         const char *differing) {
    char first_text[DHI_NODE_TEXT_SIZE];
    char text[DHI_NODE_TEXT_SIZE];
    /* To some exporters, 0 is a handle that was never set. */
    bool certain =
        differing && (node->info.handle || node->graph->method->listing == DHI_LISTS_SOME);
    dhi_find(findings, DHI_HANDLE_REUSED, certain ? DHM_SEVERITY_ERROR : DHM_SEVERITY_WARNING,
             (dhi_place){node->graph->method, .node = node},
             "handle %" PRIu32 " is on both %s and %s, which have %s%s", node->info.handle,
             dhi_node_spell(first, first_text), dhi_node_spell(node, text),
             differing ? "different " : "no source or edge in common", differing ? differing : "");
}

/* Reports the nodes of one handle at most once. */
static void check_sharers(const dhi_index *index, dhi_nodes nodes, size_t *leaders,
                          dhm_findings *findings) {
    const dhm_node *first = NULL;
    const dhm_node *previous = NULL;
    for (size_t i = 0; i < nodes.count; i++) {
        const dhm_node *node = nodes.items[i];
        follow_edges(index, node, leaders);
        if (!dhi_node_owns_handle(node))
            continue;
        first = first ? first : node;
        const dhm_node *other =
            previous && dhi_source_difference(previous, node) ? previous : first;
        if (dhi_source_difference(other, node)) {
            report_reuse(findings, other, node, dhi_source_difference(other, node));
            return;
        }
        if (share_a_source(first, node))
            unite(leaders, node, first);
        previous = node;
    }
    for (size_t i = 0; first && i < nodes.count; i++)
        if (dhi_node_owns_handle(nodes.items[i]) &&
            leader_of(leaders, nodes.items[i]->number) != leader_of(leaders, first->number)) {
            report_reuse(findings, first, nodes.items[i], NULL);
            return;
        }
}

void dhi_check_nodes(const dhi_index *index, dhm_findings *findings) {
    const dhm_method *method = index->method;
    size_t *leaders = dhi_calloc(method->nodes.count, sizeof *leaders);
    if (!leaders) {
        findings->failed = true;
        return;
    }
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        char text[DHI_NODE_TEXT_SIZE];
        leaders[i] = i;
        if (!node->info.has_handle && dhi_node_is_operator(node))
            dhi_find(findings, DHI_HANDLE_MISSING, DHM_SEVERITY_WARNING,
                     (dhi_place){method, .node = node}, "operator node %s has no handle",
                     dhi_node_spell(node, text));
    }
    for (size_t at = 0; at < index->by_handle.count;) {
        dhi_nodes nodes = dhi_index_with_handle(index, index->by_handle.items[at]->info.handle);
        if (nodes.count > 1)
            check_sharers(index, nodes, leaders, findings);
        at += nodes.count;
    }
    free(leaders);
}
