/* Finds the ONNX node behind each of QNN's operators.
 *
 * ONNX Runtime adds "_token_<n>" to a node that it rebuilds, and its provider may add a count to
 * every name. An exporter's own numbers look the same, so the whole file settles which is meant:
 *
 *     conv_1_token_7_2   add_3   add_1_3      are conv_1, add and add_1: each has a count
 *     conv_1_token_7     add_3   add_1        are conv_1, add_3 and add_1
 */
#include "correlate/named_nodes.h"
#include "runtimes/qnn/qnn.h"

typedef enum counting {
    NO_COUNTS,
    ONE_COUNT,  /* every name that is not rebuilt ends in the same count */
    SOME_COUNTS /* so a name that fits a node both with and without its number is in doubt */
} counting;

typedef struct label {
    dhi_str name;
    bool is_rebuilt; /* `name` is then the node's own */
    bool has_count;  /* known only where it is rebuilt */
} label;

static label label_of(const dhi_site *site) {
    dhi_str name = dhi_str_of(site->what.name);
    size_t number = dhi_str_find_last(name, DHI_QNN_NUMBER);
    if (number != DHI_NOWHERE && number > 0)
        name = dhi_str_first(name, number - 1);
    else if (!dhi_str_strip_suffix(&name, " (cycles)"))
        dhi_str_strip_suffix(&name, " (us)");
    size_t token = dhi_str_find(name, "_token_");
    if (token == DHI_NOWHERE)
        return (label){name};
    return (label){dhi_str_first(name, token), true,
                   !dhi_str_ends(dhi_name_family(name), "_token")};
}

/* QNN copies the graph's inputs and outputs, and ONNX Runtime transposes to QNN's layout. */
static bool is_inserted(label parts) {
    if (parts.is_rebuilt)
        return dhi_str_is(parts.name, "Transpose");
    return dhi_str_is(parts.name, "Input") || dhi_str_is(parts.name, "Output");
}

/* The float model lacks these nodes, and is otherwise the same. */
static bool is_quantization(dhi_str name) {
    return dhi_str_ends(name, "_QuantizeLinear") || dhi_str_ends(name, "_DequantizeLinear");
}

static bool is_operator(const dhi_site *site) {
    return dhi_is_timed(site->what.kind) && !is_inserted(label_of(site));
}

static counting judge_counts(const dhi_naming *naming) {
    dhi_sites sites = naming->partition->sites;
    dhi_str common = {0};
    bool is_common = true, is_shown = false, is_needed = false;
    for (size_t i = 0; i < sites.count; i++) {
        label parts = label_of(sites.items[i]);
        is_shown |= parts.has_count;
        if (parts.is_rebuilt || !is_operator(sites.items[i]))
            continue;
        dhi_str family = dhi_name_family(parts.name);
        dhi_str count = dhi_str_from(parts.name, family.size);
        is_common &= count.size && (!common.size || dhi_str_equal(common, count));
        bool needs_count = !dhi_naming_find(naming, parts.name) && dhi_naming_find(naming, family);
        is_needed |= needs_count;
        /* "add_7" may be a node of another export, but "add_1_7" and "/block/Add_7" are not. */
        is_shown |= needs_count &&
                    (dhi_name_is_scoped(family) || dhi_name_family(family).size < family.size);
        common = count;
    }
    if (is_common && (is_shown || is_needed))
        return ONE_COUNT;
    return is_shown ? SOME_COUNTS : NO_COUNTS;
}

/* Empty where it could be either of two nodes'. */
static dhi_str node_name(const dhi_naming *naming, label parts, counting counts) {
    dhi_str family = dhi_name_family(parts.name);
    if (parts.is_rebuilt || counts == NO_COUNTS || family.size == parts.name.size)
        return parts.name;
    if (counts == ONE_COUNT || !dhi_naming_find(naming, parts.name))
        return family;
    return dhi_naming_find(naming, family) ? (dhi_str){0} : parts.name;
}

static dhm_status match_sites(dhi_naming *naming, dhi_partition *partition, dhm_error *error) {
    DHI_TRY(dhi_naming_start(naming, partition, error));
    counting counts = judge_counts(naming);
    bool is_complete = true;
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (!is_operator(site))
            continue;
        dhi_str name = node_name(naming, label_of(site), counts);
        const dhm_node *node = dhi_naming_mention(naming, name);
        is_complete &= node || is_quantization(name);
        if (node)
            DHI_TRY(dhi_naming_claim(naming, site, DHM_MATCH_INFERRED, (dhi_nodes){&node, 1}));
        else if (!name.size)
            DHI_TRY(dhi_site_decide(partition->trace, site, DHM_MATCH_UNKNOWN, NULL, 0, error));
    }
    return dhi_naming_conclude(naming, is_complete);
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    for (size_t i = 0; i < partition->sites.count; i++)
        if (!is_operator(partition->sites.items[i]))
            DHI_TRY(dhi_site_decide(partition->trace, partition->sites.items[i], DHM_MATCH_OVERHEAD,
                                    NULL, 0, error));
    dhi_naming naming = {0};
    dhm_status status = partition->index ? match_sites(&naming, partition, error) : DHM_OK;
    dhi_naming_free(&naming);
    return status;
}

const dhi_backend dhi_qnn_table_backend = {
    .name = DHI_QNN, .attribute = attribute, .handler_only = true, .graph_file = "the ONNX model"};
