#include "runtimes/armnn/sites.h"

#include "codec/csv.h"

static const struct {
    const char *prefix, *backend;
} backends[] = {{"Ref", "CpuRef"},      {"Neon", "CpuAcc"},   {"Cl", "GpuAcc"},
                {"TosaRef", "TosaRef"}, {"GpuFsa", "GpuFsa"}, {"EthosN", "EthosNAcc"}};

static void strip_data_type(dhi_str *type) {
    static const char *const data_types[] = {"Float32", "Float16", "BFloat16", "Float",
                                             "Uint8",   "QAsymm8", "QAsymmU8", "QAsymmS8",
                                             "QSymmS8", "QSymm16", "QSymmS16", "Signed32"};
    size_t longest = 0;
    for (size_t i = 0; i < DHI_COUNT(data_types); i++)
        if (dhi_str_ends(*type, data_types[i]) && strlen(data_types[i]) > longest)
            longest = strlen(data_types[i]);
    type->size -= longest;
}

dhi_armnn_label dhi_armnn_read_label(dhi_str label) {
    dhi_armnn_label read = {.role = DHI_ARMNN_FRAMEWORK};
    if (!dhi_str_strip_suffix(&label, "_Execute"))
        return read;
    size_t joint = dhi_str_find_last(label, "_");
    read.layer = dhi_str_first(label, joint == DHI_NOWHERE ? 0 : joint);
    read.type = dhi_str_from(label, joint == DHI_NOWHERE ? 0 : joint + 1);
    read.role = dhi_str_ends(read.type, "MemGeneric") ? DHI_ARMNN_COPY : DHI_ARMNN_WORKLOAD;
    dhi_str_strip_suffix(&read.type, "Workload");
    strip_data_type(&read.type);
    for (size_t i = 0; i < DHI_COUNT(backends) && !read.backend; i++) {
        dhi_str rest = read.type;
        if (dhi_str_strip_prefix(&rest, backends[i].prefix) && rest.size && rest.data[0] >= 'A' &&
            rest.data[0] <= 'Z') {
            read.type = rest;
            read.backend = backends[i].backend;
        }
    }
    return read;
}

/* With its workload's ordinal and name, a part joins that layer's row even where there is no map.
 */
static void describe_part(dhi_site *site, const dhi_site *workload) {
    site->kernel = workload->what.name;
    site->type = workload->type;
    site->lookup = workload->lookup;
    site->what.backend = workload->what.backend;
}

static bool keep_workload_names(dhi_trace *trace, dhi_site *site, const dhi_armnn_label *label,
                                dhi_str stated_backend) {
    bool states_backend = stated_backend.size && !dhi_str_is(stated_backend, "Unknown");
    site->type = dhi_trace_keep(trace, label->type);
    site->lookup = label->layer.size ? dhi_trace_keep(trace, label->layer) : NULL;
    site->what.backend = states_backend ? dhi_trace_keep(trace, stated_backend) : label->backend;
    return site->type && (site->lookup || !label->layer.size) &&
           (site->what.backend || !states_backend);
}

/* It fails only for want of memory. */
static dhm_status describe_site(dhi_trace *trace, dhi_site *site, const dhi_armnn_event *event) {
    dhi_armnn_label label = dhi_armnn_read_label(event->label);
    dhi_armnn_site detail = {event->workload == DHI_NONE ? label.role : DHI_ARMNN_PART,
                             !label.backend, event->numbered};
    site->detail = dhi_arena_copy(&trace->arena, &detail, 1, sizeof detail);
    site->handler = DHI_ARMNN_HANDLER;
    site->role = event->is_inference ? DHI_ROLE_RUN : DHI_ROLE_WORK;
    site->what.kind = event->kind;
    site->parent_site = event->workload;
    if (detail.role == DHI_ARMNN_PART)
        describe_part(site, &trace->sites.items[event->workload]);
    if (detail.role == DHI_ARMNN_WORKLOAD)
        DHI_TRY(dhi_allocated(keep_workload_names(trace, site, &label, event->backend), NULL));
    return dhi_allocated(site->detail, NULL);
}

uint32_t dhi_armnn_next_site(dhi_armnn_sites *sites, const dhi_armnn_event *event) {
    dhi_trace *trace = sites->trace;
    /* Start and duration are rounded apart, from doubles. */
    uint32_t clock =
        dhi_trace_clock(trace, (dhi_clock){.name = "Arm NN", .unit = DHM_UNIT_NS, .resolution = 2});
    dhi_site_key key = dhi_site_named(event->label, DHM_ID_NONE, clock);
    dhi_slot *seen = dhi_table_put(&sites->seen, event->label.data, event->label.size, NULL);
    if (event->track)
        key.track = dhi_trace_track(trace, dhi_str_of(event->track));
    if (!seen || (event->track && key.track == DHI_NONE))
        return DHI_NONE;
    key.ordinal = event->workload == DHI_NONE ? (uint32_t)seen->number++
                                              : trace->sites.items[event->workload].key.ordinal;
    key.number = event->workload; /* layers of two types may run the same kernel */
    bool added;
    uint32_t site = dhi_trace_site(trace, &key, &added);
    if (added && describe_site(trace, &trace->sites.items[site], event) != DHM_OK)
        return DHI_NONE;
    return site;
}

bool dhi_armnn_read_number(dhi_str text, int shift, uint64_t *value, bool *localised) {
    enum { DECIMALS = 6 };
    if (text.size <= DECIMALS + 1)
        return false;
    char mark = text.data[text.size - DECIMALS - 1];
    bool negative;
    if ((mark != '.' && mark != ',') || !dhi_csv_number(text, mark, shift, value, &negative) ||
        negative)
        return false;
    *localised |= memchr(text.data, ',', text.size) != NULL;
    return true;
}

dhm_status dhi_armnn_warn_of_locale(dhi_trace *trace, const dhi_cursor *cursor) {
    return dhi_trace_warn(trace, cursor->error,
                          "%s: the numbers follow a locale; the mark before their last six digits "
                          "is read as the decimal mark",
                          cursor->file);
}
