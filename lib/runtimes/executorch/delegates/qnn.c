/* Qualcomm's QNN logs values, not times: each event starts at 0 and ends at its value, in the unit
 * that ends its name. Operators are "<node name>:OpId_<n> (cycles)", and the rest are summaries.
 *
 * Its map is keyed by tensor, spans partitions and holds renumbered handles, so it is not used. */
#include "correlate/named_nodes.h"
#include "runtimes/executorch/delegates/device.h"

static const struct unit {
    const char *suffix;
    dhi_clock clock;
} units[] = {{" (cycles)", {.name = "QNN", .unit = DHM_UNIT_CYCLES}},
             {" (us)", {.name = "QNN", .unit = DHM_UNIT_TICKS, .hz = 1e6}},
             {" (bytes)", {.name = "QNN", .unit = DHM_UNIT_BYTES}},
             {" (count)", {.name = "QNN", .unit = DHM_UNIT_COUNT}},
             {"", {.name = "QNN", .unit = DHM_UNIT_TICKS}}};

typedef struct label {
    dhi_str name; /* less the operator's number and the unit */
    bool numbered;
    dhi_clock clock;
} label;

/* A family is the names that differ only in their last number, as "aten_relu_default_2" and
 * "aten_relu_default_3" do. These flags say how its nodes and its events disagree. */
enum {
    STRANGER = 1,       /* an event is named after no node of the graph */
    FROM_ELSEWHERE = 2, /* an event is named after a node outside the partition */
    SILENT_NODE = 4     /* a node of the partition has no event */
};

typedef struct name_index {
    dhi_partition *partition;
    dhi_table nodes;    /* the partition's, by name; NULL where several share one */
    dhi_table logged;   /* the events' names */
    dhi_table families; /* by name less its number: the flags above */
} name_index;

static label label_of(const dhi_site *site) {
    dhi_str name = dhi_str_of(site->what.name);
    const struct unit *unit = units;
    while (unit->suffix[0] && !dhi_str_strip_suffix(&name, unit->suffix))
        unit++;
    size_t at = dhi_str_find_last(name, "OpId_");
    bool numbered = at != DHI_NOWHERE && at > 0 && strchr(": ", name.data[at - 1]);
    return (label){numbered ? dhi_str_first(name, at - 1) : name, numbered, unit->clock};
}

static bool recognises(const dhi_site *site) {
    dhi_str name = dhi_str_of(site->what.name);
    return dhi_site_has_text_id(site) && (dhi_str_find(name, ":OpId_") != DHI_NOWHERE ||
                                          dhi_str_starts(name, "QNN (execute) time") ||
                                          dhi_str_starts(name, "Accelerator (execute) time"));
}

static dhm_status flag_family(name_index *names, dhi_str name, size_t flags, dhm_error *error) {
    dhi_str family = dhi_name_family(name);
    dhi_slot *slot = dhi_table_put(&names->families, family.data, family.size, NULL);
    DHI_TRY(dhi_allocated(slot, error));
    slot->number |= flags;
    return DHM_OK;
}

static dhm_status list_node(name_index *names, const dhm_node *node, dhm_error *error) {
    dhi_str name = dhi_str_of(node->info.name);
    bool added;
    dhi_slot *slot = dhi_table_put(&names->nodes, name.data, name.size, &added);
    DHI_TRY(dhi_allocated(slot, error));
    slot->pointer = added ? (void *)node : NULL;
    bool is_logged = dhi_table_find(&names->logged, name.data, name.size) != NULL;
    return is_logged ? DHM_OK : flag_family(names, name, SILENT_NODE, error);
}

static dhm_status index_names(name_index *names, dhm_error *error) {
    const dhi_partition *partition = names->partition;
    const dhm_instruction *call = partition->instruction;
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_str name = label_of(partition->sites.items[i]).name;
        DHI_TRY(dhi_allocated(dhi_table_put(&names->logged, name.data, name.size, NULL), error));
    }
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(partition->index, call->handles[i]);
        for (size_t j = 0; j < nodes.count; j++)
            DHI_TRY(list_node(names, nodes.items[j], error));
    }
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_str name = label_of(partition->sites.items[i]).name;
        bool in_graph = dhi_table_find(&partition->index->by_name, name.data, name.size) != NULL;
        if (!dhi_table_find(&names->nodes, name.data, name.size))
            DHI_TRY(flag_family(names, name, in_graph ? FROM_ELSEWHERE : STRANGER, error));
    }
    return DHM_OK;
}

/* Passes that run after the record is taken can add nodes of an op and number them all anew. Where
 * the names show that they did, one that still matches may be a sibling's. */
static const dhm_node *node_named(const name_index *names, dhi_str name) {
    dhi_str family = dhi_name_family(name);
    const dhi_slot *seen = dhi_table_find(&names->families, family.data, family.size);
    bool renamed =
        seen && (seen->number & STRANGER || seen->number == (FROM_ELSEWHERE | SILENT_NODE));
    const dhi_slot *slot = renamed ? NULL : dhi_table_find(&names->nodes, name.data, name.size);
    return slot ? slot->pointer : NULL;
}

static dhm_status attribute_site(const name_index *names, dhi_site *site, dhm_error *error) {
    dhi_trace *trace = names->partition->trace;
    label parts = label_of(site);
    /* Not every QNN target numbers its operators. */
    bool is_operator =
        parts.numbered || dhi_table_find(&names->nodes, parts.name.data, parts.name.size);
    if (parts.clock.unit == DHM_UNIT_BYTES || parts.clock.unit == DHM_UNIT_COUNT)
        site->what.kind = DHM_EVENT_COUNTER;
    else
        site->what.kind = is_operator ? DHM_EVENT_DURATION : DHM_EVENT_SUMMARY;
    DHI_TRY(dhi_site_on_device(names->partition, site, parts.clock, names->partition->call, error));
    const dhm_node *node = dhi_is_timed(site->what.kind) ? node_named(names, parts.name) : NULL;
    if (!node) {
        site->type = dhi_trace_keep(trace, dhi_name_family(parts.name));
        DHI_TRY(dhi_allocated(site->type, error));
        return dhi_site_decide(trace, site, DHM_MATCH_PARTITION, NULL, 0, error);
    }
    site->what.nodes = dhi_arena_copy(&trace->arena, (const void *)&node, 1, sizeof(dhm_node *));
    DHI_TRY(dhi_allocated(site->what.nodes, error));
    site->what.node_count = 1;
    return dhi_site_decide(trace, site, DHM_MATCH_INFERRED, &node->info.handle, 1, error);
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    name_index names = {.partition = partition};
    dhm_status status = partition->instruction ? index_names(&names, error) : DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < partition->sites.count; i++)
        if (dhi_site_has_text_id(partition->sites.items[i]))
            status = attribute_site(&names, partition->sites.items[i], error);
    dhi_table_free(&names.nodes);
    dhi_table_free(&names.logged);
    dhi_table_free(&names.families);
    return status;
}

const dhi_backend dhi_qnn_backend = {"QnnBackend", recognises, attribute, NULL};
