/* Vulkan logs its host phases, and after the graph has run, each shader with the GPU's times.
 *
 * A shader names its operator and that operator's result, which lead to one of the call's steps.
 * The steps got their handles when the program was joined with the record. */
#include "base/number.h"
#include "import/flow/source.h"
#include "runtimes/executorch/delegates/device.h"
#include "runtimes/executorch/vulkan/fusions.h"
#include "runtimes/executorch/vulkan/payload.h"
#include "runtimes/executorch/vulkan/shader.h"

#include <inttypes.h>
#include <stdio.h>

static const dhi_clock gpu = {.name = "Vulkan GPU", .unit = DHM_UNIT_NS};

static bool is_phase(const dhi_site *site) {
    return dhi_str_starts(dhi_str_of(site->what.name), "ETVK_");
}

static bool is_shader(const dhi_site *site) {
    return dhi_site_has_text_id(site) && !is_phase(site);
}

static bool recognises(const dhi_site *site) {
    dhi_str name = dhi_str_of(site->what.name);
    return dhi_site_has_text_id(site) &&
           (is_phase(site) ||
            (dhi_str_starts(name, "{") && dhi_str_find(name, "\"dispatch_id\":") != DHI_NOWHERE));
}

/* Fills `writers` with each step of the call, by the id of its first result. */
static dhm_status index_steps(const dhm_instruction *call, dhi_table *writers, dhm_error *error) {
    for (size_t i = 0; call && i < call->step_count; i++) {
        const dhm_step *step = &call->steps[i];
        int64_t id = step->write_count ? (int64_t)step->writes[0] : -1;
        dhi_slot *slot = dhi_table_put(writers, &id, sizeof id, NULL);
        DHI_TRY(dhi_allocated(slot, error));
        slot->pointer = (void *)step;
    }
    return DHM_OK;
}

static bool step_fits(const dhm_step *step, const dhi_shader *shader) {
    dhi_str sizes = dhi_str_of(step->trait_count ? step->traits[0] : NULL);
    bool both_have_sizes = dhi_str_strip_prefix(&sizes, DHI_VULKAN_SIZES) && shader->sizes.data;
    return dhi_str_is(shader->op, step->type) &&
           (!both_have_sizes || dhi_str_equal(sizes, shader->sizes));
}

/* The step that dispatched the shader, or NULL. Its place in the chain is the last resort. */
static const dhm_step *step_of(const dhm_instruction *call, const dhi_table *writers,
                               const dhi_shader *shader) {
    const dhi_slot *slot =
        shader->result < 0 ? NULL : dhi_table_find(writers, &shader->result, sizeof shader->result);
    const dhm_step *step = slot ? slot->pointer : NULL;
    int64_t position;
    if (!step && dhi_parse_integer(shader->node_id, &position) &&
        (uint64_t)position < call->step_count &&
        (shader->result < 0 || !call->steps[position].write_count))
        step = &call->steps[position];
    return step && step_fits(step, shader) ? step : NULL;
}

static bool names_its_operator(const dhi_shader *shader) {
    return shader->op.data && !shader->is_staging && (shader->result >= 0 || shader->node_id.data);
}

/* No pass runs between a program and its trace, so each shader must be a step's. */
static void weigh_against_steps(const dhm_instruction *call, const dhi_table *writers,
                                const dhi_shader *shader, dhi_evidence *evidence) {
    if (step_of(call, writers, shader))
        evidence->agreements++;
    else
        dhi_evidence_rule_out(
            evidence, "instruction %" PRIu32 " ran %.*s%s%.*s, which is none of its steps",
            call->index, DHI_STR_ARGS(shader->op), shader->sizes.data ? " for a result of " : "",
            DHI_STR_ARGS(shader->sizes));
}

/* Fills `stems` with the stems of the call's source ops. */
static dhm_status index_source_ops(const dhi_index *index, const dhm_instruction *call,
                                   dhi_table *stems, dhm_error *error) {
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, call->handles[i]);
        for (size_t j = 0; j < nodes.count; j++) {
            dhi_str stem = nodes.items[j]->op.stem;
            DHI_TRY(dhi_allocated(dhi_table_put(stems, stem.data, stem.size, NULL), error));
        }
    }
    return DHM_OK;
}

static void weigh_against_source(const dhm_instruction *call, const dhi_table *stems,
                                 const dhi_shader *shader, dhi_evidence *evidence) {
    char name[DHI_WHY_SIZE];
    (void)snprintf(name, sizeof name, "%.*s", DHI_STR_ARGS(shader->op));
    dhi_flow_op op = {.name = name};
    dhi_vulkan_describe_op(&op);
    if (!stems->head || op.is_unfamiliar || dhi_move_of(op.stem, 0))
        return;
    bool is_held = dhi_table_find(stems, op.stem.data, op.stem.size) != NULL;
    for (const char *const *core = op.fusion ? op.fusion->core : NULL; core && *core; core++)
        is_held |= dhi_table_find(stems, *core, strlen(*core)) != NULL;
    if (is_held)
        evidence->agreements++;
    else
        dhi_evidence_contradict(
            evidence, "instruction %" PRIu32 " ran %.120s, which is none of its source ops",
            call->index, name);
}

static dhm_status weigh(const dhi_index *index, const dhm_instruction *call, dhi_sites sites,
                        dhi_evidence *evidence, dhm_error *error) {
    dhi_table known = {0};
    dhm_status status = call->step_count ? index_steps(call, &known, error)
                                         : index_source_ops(index, call, &known, error);
    for (size_t i = 0; status == DHM_OK && i < sites.count; i++) {
        dhi_shader shader = dhi_read_shader(sites.items[i]->what.name);
        bool has_operator = is_shader(sites.items[i]) && names_its_operator(&shader);
        if (sites.items[i]->key.id_kind == DHM_ID_INTEGER)
            dhi_evidence_contradict(evidence,
                                    "instruction %" PRIu32 " logged %s, which is no shader",
                                    call->index, sites.items[i]->what.name);
        else if (has_operator && call->step_count)
            weigh_against_steps(call, &known, &shader, evidence);
        else if (has_operator)
            weigh_against_source(call, &known, &shader, evidence);
    }
    dhi_table_free(&known);
    return status;
}

static dhm_status label_shader(dhi_trace *trace, dhi_site *site, const dhi_shader *shader,
                               dhm_error *error) {
    site->type = site->what.label = dhi_trace_keep(trace, shader->kernel);
    dhi_str op = shader->is_staging ? (dhi_str){0} : shader->op;
    op = dhi_str_first(op, dhi_str_find_last(op, ".")); /* less the overload */
    if (site->type && op.size)
        site->what.label =
            dhi_arena_printf(&trace->arena, "%.*s: %s", DHI_STR_ARGS(op), site->type);
    return dhi_allocated(site->what.label, error);
}

/* The backend drops every clone of the model's, so one in the chain only changes the layout. */
static bool is_inserted(const dhi_shader *shader, const dhm_step *step) {
    return shader->is_staging ||
           (dhi_str_is(shader->op, "aten.clone.default") && !(step && step->handle_count));
}

static dhm_status attribute_shader(dhi_partition *partition, const dhi_table *writers,
                                   dhi_site *site, dhm_error *error) {
    dhi_trace *trace = partition->trace;
    const dhm_instruction *call = partition->instruction;
    dhi_shader shader = dhi_read_shader(site->what.name);
    DHI_TRY(label_shader(trace, site, &shader, error));
    /* Entries that someone wrote for the operators' numbers come first. */
    if (call && dhm_entries_count(call->entries) && !dhi_vulkan_holds_positions(call) &&
        shader.node_id.data && !shader.is_staging) {
        site->lookup = dhi_trace_keep(trace, shader.node_id);
        site->untyped = true;
        return dhi_allocated(site->lookup, error);
    }
    const dhm_step *step =
        call && names_its_operator(&shader) ? step_of(call, writers, &shader) : NULL;
    if (is_inserted(&shader, step))
        return dhi_site_decide(trace, site, DHM_MATCH_OVERHEAD, NULL, 0, error);
    if (!step || !step->handle_count)
        return dhi_site_decide(trace, site, DHM_MATCH_PARTITION, NULL, 0, error);
    /* The author wrote no quantize ops: they only serve the op whose handle they have. */
    bool only_serves = dhi_is_quantization(dhi_node_op_name(step->type));
    return dhi_site_decide(trace, site, only_serves ? DHM_MATCH_OVERHEAD : DHM_MATCH_INFERRED,
                           step->handles, step->handle_count, error);
}

static dhm_status attribute_phase(dhi_partition *partition, dhi_site *site, dhm_error *error) {
    bool copies = dhi_str_starts(dhi_str_of(site->what.name), "ETVK_COPY_");
    return dhi_site_decide(partition->trace, site,
                           copies ? DHM_MATCH_OVERHEAD : DHM_MATCH_PARTITION, NULL, 0, error);
}

static dhm_status attribute_sites(dhi_partition *partition, const dhi_table *writers,
                                  dhm_error *error) {
    const dhi_site *parent = partition->call;
    for (size_t i = 0; i < partition->sites.count; i++)
        if (dhi_same(partition->sites.items[i]->what.name, "ETVK_COMPUTE_GRAPH_EXECUTE"))
            parent = partition->sites.items[i];
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (is_phase(site)) {
            DHI_TRY(attribute_phase(partition, site, error));
        } else if (is_shader(site)) {
            DHI_TRY(dhi_site_on_device(partition, site, gpu, parent, error));
            DHI_TRY(attribute_shader(partition, writers, site, error));
        }
    }
    return DHM_OK;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    dhi_table writers = {0};
    dhm_status status = index_steps(partition->instruction, &writers, error);
    if (status == DHM_OK)
        status = attribute_sites(partition, &writers, error);
    dhi_table_free(&writers);
    return status;
}

const dhi_backend dhi_vulkan_backend = {.name = DHI_VULKAN_BACKEND,
                                        .recognises = recognises,
                                        .attribute = attribute,
                                        .weigh = weigh,
                                        .needs_steps = true};
