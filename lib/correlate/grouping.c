#include "correlate/grouping.h"

struct dhi_history {
    DHI_VEC(dhi_site *) open; /* the sites of the call in progress */
    uint32_t open_run;
    DHI_VEC(dhi_sites) sequences;
};

static dhi_partition new_partition(dhi_grouping *grouping, dhm_profile *profile,
                                   const dhi_site *site) {
    const dhi_scope *scope = profile->methods.items[site->method];
    dhi_partition partition = {.profile = profile,
                               .trace = &profile->trace,
                               .grouping = grouping,
                               .method_name = scope->name ? scope->name : "unknown",
                               .number = grouping->partitions.count};
    partition.index = scope->method ? &scope->index : NULL;
    if (scope->method && site->key.instruction != DHI_NONE)
        partition.instruction = dhm_method_find_instruction(scope->method, site->key.instruction);
    return partition;
}

static dhm_status place_site(dhi_grouping *grouping, dhm_profile *profile, dhi_table *known,
                             dhi_site *site, dhm_error *error) {
    const uintptr_t key[] = {site->method, site->key.instruction,
                             (uintptr_t)dhi_backend_named(site->handler)};
    bool added;
    dhi_slot *slot = dhi_table_put(known, key, sizeof key, &added);
    if (!slot ||
        (added && !dhi_vec_push(&grouping->partitions, new_partition(grouping, profile, site))))
        return dhi_no_memory(error);
    slot->number = added ? grouping->partitions.count - 1 : slot->number;
    dhi_partition *partition = &grouping->partitions.items[slot->number];
    grouping->partition_of[dhi_site_number(&profile->trace, site)] = (uint32_t)slot->number;
    if (site->role == DHI_ROLE_DELEGATE_CALL && !partition->call)
        partition->call = site;
    else
        partition->sites.count++;
    return DHM_OK;
}

/* `order` lists the sites as they first occur, which differs from their numbers after a split. */
static dhm_status fill_partitions(dhi_grouping *grouping, dhi_trace *trace, const uint32_t *order,
                                  size_t count, dhm_error *error) {
    for (size_t i = 0; i < grouping->partitions.count; i++) {
        dhi_sites *sites = &grouping->partitions.items[i].sites;
        sites->items = dhi_arena_alloc(&grouping->arena, sites->count, sizeof(dhi_site *));
        sites->count = 0;
        DHI_TRY(dhi_allocated(sites->items, error));
    }
    for (size_t i = 0; i < count; i++) {
        dhi_partition *partition = &grouping->partitions.items[grouping->partition_of[order[i]]];
        if (partition->call != &trace->sites.items[order[i]])
            ((dhi_site **)partition->sites.items)[partition->sites.count++] =
                &trace->sites.items[order[i]];
    }
    return DHM_OK;
}

dhm_status dhi_group_sites(dhi_grouping *grouping, dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    *grouping = (dhi_grouping){0};
    grouping->partition_of =
        dhi_arena_alloc(&grouping->arena, trace->sites.count, sizeof(uint32_t));
    uint32_t *order = dhi_arena_alloc(&grouping->arena, trace->sites.count, sizeof *order);
    DHI_TRY(dhi_allocated(grouping->partition_of && order, error));
    size_t wanted = 0;
    for (size_t i = 0; i < trace->sites.count; i++) {
        grouping->partition_of[i] = DHI_NONE;
        wanted += dhi_scope_of(profile, trace->sites.items[i].method) != NULL;
    }
    dhi_table known = {0};
    dhm_status status = DHM_OK;
    size_t count = 0;
    for (size_t i = 0; status == DHM_OK && count < wanted && i < trace->events.count; i++) {
        uint32_t site = trace->events.items[i].site;
        if (grouping->partition_of[site] != DHI_NONE ||
            trace->sites.items[site].method == DHI_LOADING)
            continue;
        status = place_site(grouping, profile, &known, &trace->sites.items[site], error);
        order[count++] = site;
    }
    dhi_table_free(&known);
    DHI_TRY(status);
    return fill_partitions(grouping, trace, order, count, error);
}

void dhi_grouping_free(dhi_grouping *grouping) {
    for (size_t i = 0; grouping->history && i < grouping->partitions.count; i++) {
        free(grouping->history[i].open.items);
        free(grouping->history[i].sequences.items);
    }
    free(grouping->partitions.items);
    dhi_arena_free(&grouping->arena);
}

static bool repeats_last(const struct dhi_history *history, size_t count) {
    if (!history->sequences.count)
        return false;
    dhi_sites last = history->sequences.items[history->sequences.count - 1];
    return last.count == count &&
           memcmp(last.items, history->open.items, count * sizeof(dhi_site *)) == 0;
}

/* Sites belong to one partition, so one table of the sequences seen serves them all. */
static dhm_status close_sequence(dhi_grouping *grouping, struct dhi_history *history,
                                 dhi_table *seen, dhm_error *error) {
    size_t count = history->open.count;
    size_t size = count * sizeof(dhi_site *);
    history->open.count = 0;
    if (!count || repeats_last(history, count))
        return DHM_OK;
    bool added;
    DHI_TRY(dhi_allocated(dhi_table_put(seen, history->open.items, size, &added), error));
    dhi_sites sequence = {
        added ? dhi_arena_copy(&grouping->arena, history->open.items, size, 1) : NULL, count};
    return dhi_allocated(!added || (sequence.items && dhi_vec_push(&history->sequences, sequence)),
                         error);
}

static dhm_status record_run(dhi_grouping *grouping, dhi_trace *trace, const dhi_run *run,
                             dhi_table *seen, dhm_error *error) {
    for (size_t i = run->first; i < run->first + run->count; i++) {
        const dhi_event *event = &trace->events.items[i];
        uint32_t number = grouping->partition_of[event->site];
        if (number == DHI_NONE)
            continue;
        struct dhi_history *history = &grouping->history[number];
        dhi_site *site = &trace->sites.items[event->site];
        bool is_call = site == grouping->partitions.items[number].call;
        if (is_call || history->open_run != event->run)
            DHI_TRY(close_sequence(grouping, history, seen, error));
        history->open_run = event->run;
        if (!is_call && !dhi_vec_push(&history->open, site))
            return dhi_no_memory(error);
    }
    return DHM_OK;
}

static dhm_status record_history(dhi_grouping *grouping, dhi_trace *trace, dhi_table *seen,
                                 dhm_error *error) {
    const dhi_run *recorded = NULL;
    for (size_t i = 0; i < trace->runs.count; i++) {
        const dhi_run *run = &trace->runs.items[i];
        if (run->loading || dhi_run_repeats(run, recorded))
            continue;
        DHI_TRY(record_run(grouping, trace, run, seen, error));
        recorded = run;
    }
    for (size_t i = 0; i < grouping->partitions.count; i++)
        DHI_TRY(close_sequence(grouping, &grouping->history[i], seen, error));
    return DHM_OK;
}

dhm_status dhi_partition_sequences(dhi_partition *partition, const dhi_sites **sequences,
                                   size_t *count, dhm_error *error) {
    dhi_grouping *grouping = partition->grouping;
    if (!grouping->history) {
        dhi_table seen = {0};
        grouping->history = dhi_arena_alloc(&grouping->arena, grouping->partitions.count,
                                            sizeof *grouping->history);
        DHI_TRY(dhi_allocated(grouping->history, error));
        dhm_status status = record_history(grouping, partition->trace, &seen, error);
        dhi_table_free(&seen);
        DHI_TRY(status);
    }
    *sequences = grouping->history[partition->number].sequences.items;
    *count = grouping->history[partition->number].sequences.count;
    return DHM_OK;
}
