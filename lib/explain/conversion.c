/* Kernels that only change how data is held: its layout, its place or its type. */
#include "explain/explain.h"

typedef struct conversion {
    const char *name;
    const char *parts[8]; /* of the names of its ops and kernels */
    const char *advice;
} conversion;

static const conversion conversions[] = {
    {"Changes of data type",
     {"quantize", "convert", "cast", "qparams", "to_copy", "to_dim_order"},
     "Give neighbouring ops one type: quantize the ops between the quantized ones, or feed the model "
     "the type that it computes in."},
    {"Changes of layout",
     {"transpose", "permute", "reorder", "nchw", "nhwc"},
     "Keep tensors in the layout that these ops need, such as channels last, from the model's input "
     "on."},
    {"Copies",
     {"memcpy", "copy_", "clone", "contiguous"},
     "Keep neighbouring ops on one backend and device, and update buffers in place."},
};

static const conversion *conversion_named(dhi_str name) {
    bool computes = dhi_is_heavy(name) || dhi_name_mentions(name, "broadcast");
    for (size_t i = 0; !computes && i < DHI_COUNT(conversions); i++)
        for (const char *const *part = conversions[i].parts; *part; part++)
            if (dhi_name_mentions(name, *part))
                return &conversions[i];
    return NULL;
}

/* A source op that was left behind is told of as a fallback, unless a quantizer added it. */
static const conversion *conversion_at(const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (what->match == DHM_MATCH_OVERHEAD)
        return conversion_named(dhi_str_of(dhi_kernel_of(site)));
    const conversion *found = NULL;
    for (size_t i = 0; dhi_does_work(site) && i < what->node_count; i++) {
        const dhm_node *node = what->nodes[i];
        const conversion *own = conversion_named(node->op.name);
        if (!own || (!site->what.backend && !site->is_on_host && !node->op.is_quantization))
            return NULL;
        found = found ? found : own;
    }
    return found;
}

/* The first op downstream that computes something, or else the one that made the value. */
static const dhm_node *op_in_need(const dhi_scope *scope, const dhm_node *start) {
    enum { REACH = 8 };
    const dhm_node *node = start;
    for (int i = 0; i < REACH && scope->index.consumers[node->number].count; i++) {
        node = scope->index.consumers[node->number].items[0];
        if (!conversion_named(node->op.name))
            return node;
    }
    return start->info.input_count ? scope->index.producers[start->number].items[0] : NULL;
}

static dhm_status note_need(dhi_inquiry *inquiry, const dhi_site *site, dhi_word_list *needs) {
    const dhi_scope *scope = inquiry->scope;
    const dhm_attribution *what = &site->what;
    const dhm_node *node = what->serves_count ? dhi_member_node(scope, what, what->serves[0])
                           : what->node_count && scope->work
                               ? op_in_need(scope, what->nodes[what->node_count - 1])
                               : NULL;
    if (!node || needs->has_more)
        return DHM_OK;
    const char *module;
    DHI_TRY(dhi_fold_module(true, inquiry->arena, node->info.module, &module, inquiry->error));
    bool has_module = module && module[0];
    const char *need =
        dhi_arena_printf(inquiry->arena, "%s%s%s", dhi_brief_op(dhi_written_op(node)),
                         has_module ? " in " : "", has_module ? module : "");
    dhi_word_list_add(needs, need);
    return dhi_allocated(need, inquiry->error);
}

static dhm_status describe(dhi_inquiry *inquiry, dhi_case *found) {
    dhi_word_list needs = {0};
    for (size_t i = 0; i < found->count; i++)
        DHI_TRY(note_need(inquiry, found->suspects[i]->site, &needs));
    const char *served = dhi_word_list_spell(&needs, inquiry->arena);
    DHI_TRY(dhi_allocated(served, inquiry->error));
    found->finding.insight.message =
        dhi_arena_printf(inquiry->arena, "%s take %zu kernel call%s: %s.%s%s%s", found->topic,
                         found->count, found->count == 1 ? "" : "s", found->kernels,
                         needs.count ? " They serve " : "", served, needs.count ? "." : "");
    found->finding.insight.advice = conversion_at(found->suspects[0]->site)->advice;
    return DHM_OK;
}

dhm_status dhi_find_conversions(dhi_inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->count; i++) {
        const conversion *found = conversion_at(inquiry->suspects[i].site);
        inquiry->suspects[i].topic = found ? found->name : NULL;
    }
    return dhi_file_cases(inquiry, DHI_CONVERSION, describe);
}
