#include "import/swaps.h"

#include "import/call_check.h"

/* Within a family, one op can do another's work. No two families of functions can. */
static const struct {
    bool is_function; /* of one element, and not linear */
    const char *stems[4];
} families[] = {
    {false, {"add", "sub", "rsub"}},
    {false, {"mul", "div"}},
    {false, {"mm", "addmm", "bmm", "linear"}},
    {true, {"relu", "clamp", "hardtanh", "leaky_relu"}},
    {true, {"sigmoid"}},
    {true, {"tanh"}},
    {true, {"gelu"}},
    {true, {"silu"}},
    {true, {"elu"}},
    {true, {"hardswish"}},
    {true, {"abs"}},
    {true, {"sin"}},
    {true, {"cos"}},
    {true, {"exp"}},
    {true, {"log"}},
    {true, {"sqrt"}},
    {true, {"rsqrt"}},
};

static size_t family_of(dhi_str stem) {
    for (size_t i = 0; i < DHI_COUNT(families); i++)
        for (size_t j = 0; j < DHI_COUNT(families[i].stems) && families[i].stems[j]; j++)
            if (dhi_str_is(stem, families[i].stems[j]))
                return i;
    return DHI_NOWHERE;
}

bool dhi_kernel_is_standard(const char *kernel) {
    return dhi_str_starts(dhi_str_of(kernel), "aten::");
}

dhi_swap dhi_judge_swap(const dhi_index *index, const dhm_instruction *listed, const char *kernel) {
    dhi_nodes nodes = listed && listed->handle_count == 1
                          ? dhi_index_with_handle(index, listed->handles[0])
                          : (dhi_nodes){0};
    size_t written = nodes.count == 1 ? family_of(nodes.items[0]->op.stem) : DHI_NOWHERE;
    size_t compiled = family_of(dhi_kernel_stem(kernel));
    if (written == DHI_NOWHERE || compiled == DHI_NOWHERE)
        return DHI_SWAP_UNCLEAR;
    if (written == compiled)
        return DHI_SWAP_EQUIVALENT;
    return families[written].is_function && families[compiled].is_function ? DHI_SWAP_OTHER_FUNCTION
                                                                           : DHI_SWAP_UNCLEAR;
}

static bool may_be_swapped(const dhi_instruction *instruction) {
    return instruction->basis == DHI_BASIS_INFERRED && dhi_kernel_is_standard(instruction->call.op);
}

static dhm_status find_swaps(const dhm_method *method, dhi_evidence *swaps, dhm_error *error) {
    dhi_instruction *const *all = method->instructions.items;
    size_t at = 0;
    while (at < method->instructions.count && !may_be_swapped(all[at]))
        at++;
    if (at == method->instructions.count)
        return DHM_OK;
    dhi_index index;
    dhm_status status = dhi_index_build(&index, method, error);
    for (char why[DHI_WHY_SIZE]; status == DHM_OK && at < method->instructions.count; at++)
        if (may_be_swapped(all[at]) && dhi_runs_other_op(&index, &all[at]->call, why))
            dhi_evidence_contradict(swaps, "%s", why);
    dhi_index_free(&index);
    return status;
}

dhm_status dhi_note_swaps(dhm_map *map, dhm_error *error) {
    for (size_t i = 0; i < map->methods.count && !map->note; i++) {
        dhi_evidence swaps = {0};
        DHI_TRY(find_swaps(map->methods.items[i], &swaps, error));
        if (!swaps.contradictions)
            continue;
        map->note =
            dhi_arena_printf(&map->arena,
                             "swapped ops of method %s keep the record's source: %s; unless "
                             "a late pass swapped them, the record is stale: export again",
                             map->methods.items[i]->name, swaps.examples);
        DHI_TRY(dhi_allocated(map->note, error));
    }
    return DHM_OK;
}
