#include "diff/diff.h"

#include <math.h>

static dhm_status warn(dhm_diff *diff, dhm_error *error, const char *format, ...) DHI_PRINTF(3, 4);

static dhm_status warn(dhm_diff *diff, dhm_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *warning = dhi_arena_vprintf(&diff->arena, format, arguments);
    va_end(arguments);
    return dhi_allocated(warning && dhi_vec_push(&diff->warnings, warning), error);
}

/* NULL where it ran several. */
static const char *only_method_of(const dhm_timings *timings) {
    for (size_t i = 1; i < timings->paces.count; i++)
        if (!dhi_same(timings->paces.items[i].method, timings->paces.items[0].method))
            return NULL;
    return timings->paces.items[0].method;
}

/* `methods` gets 1 + the position of each. */
static dhm_status pair_methods(dhm_diff *diff, dhi_table *methods, dhm_error *error) {
    for (int side = 0; side < DHI_SIDES; side++)
        for (size_t i = 0; i < diff->sides[side]->paces.count; i++) {
            const dhi_pace *pace = &diff->sides[side]->paces.items[i];
            const char *name = dhi_diff_method_name(diff, pace->method);
            dhi_change fresh = {.change = {.method = name, .name = name, .unit = pace->unit}};
            dhi_slot *slot = dhi_pace_slot(methods, name, pace->unit);
            if (!slot || (!slot->number && !dhi_vec_push(&diff->methods, fresh)))
                return dhi_no_memory(error);
            slot->number = slot->number ? slot->number : diff->methods.count;
            dhi_change *made = &diff->methods.items[slot->number - 1];
            made->sides[side] = (dhi_amount){1, pace->noise};
            *(side == DHI_OLD ? &made->change.old_runs : &made->change.new_runs) = pace->runs;
        }
    return DHM_OK;
}

static dhm_status count_runs(dhm_diff *diff, dhi_table *methods, dhm_error *error) {
    for (size_t i = 0; i < diff->rows.count; i++) {
        dhm_change *row = &diff->rows.items[i].change;
        const dhi_slot *slot = dhi_pace_slot(methods, row->method, row->unit);
        if (!slot)
            return dhi_no_memory(error);
        const dhm_change *method =
            slot->number ? &diff->methods.items[slot->number - 1].change : row;
        row->old_runs = method->old_runs;
        row->new_runs = method->new_runs;
    }
    return DHM_OK;
}

static int compare_changes(const void *a, const void *b) {
    const dhi_change *left = a;
    const dhi_change *right = b;
    double left_size = fabs(left->change.new_time - left->change.old_time);
    double right_size = fabs(right->change.new_time - right->change.old_time);
    int order = DHI_ORDER(left->change.unit, right->change.unit);
    order = order ? order : DHI_ORDER(right_size, left_size);
    return order ? order : DHI_ORDER(left->born, right->born);
}

static void judge_and_rank(const dhm_diff *diff, dhi_change_vec *changes) {
    for (size_t i = 0; i < changes->count; i++) {
        changes->items[i].born = i;
        dhi_change_judge(diff, &changes->items[i]);
    }
    dhi_sort(changes->items, changes->count, sizeof(dhi_change), compare_changes);
}

static bool has_members(const dhm_timings *timings) {
    for (size_t i = 0; i < timings->rows.count; i++)
        if (timings->rows.items[i].member_count)
            return true;
    return false;
}

static dhm_status warn_of_side(dhm_diff *diff, int side, dhm_error *error) {
    const char *name = side == DHI_OLD ? "old" : "new";
    const dhm_timings *own = diff->sides[side];
    for (size_t i = 0; i < own->warnings.count; i++)
        DHI_TRY(warn(diff, error, "%s side: %s", name, own->warnings.items[i]));
    if (diff->has_opaque_events[side])
        DHI_TRY(warn(diff, error,
                     "the %s side has delegate calls whose events name no source op, so each is "
                     "one group; some backends need the program for that",
                     name));
    if (has_members(own) || !has_members(diff->sides[1 - side]))
        return DHM_OK;
    return warn(diff, error,
                "the %s side has no source ops, so few of its rows can be paired; give it a map",
                name);
}

static dhm_status add_warnings(dhm_diff *diff, dhm_error *error) {
    for (int side = 0; side < DHI_SIDES; side++)
        DHI_TRY(warn_of_side(diff, side, error));
    for (size_t i = 0; i < diff->methods.count; i++) {
        const dhi_change *method = &diff->methods.items[i];
        if (dhi_is_on_both_sides(method) && !method->change.has_noise)
            DHI_TRY(
                warn(diff, error,
                     "method %s has one sample on each side, so no change can be told from noise",
                     method->change.method));
    }
    return DHM_OK;
}

bool dhm_diff_groups_by(dhm_by by) {
    return dhi_view_kind_of(by) && dhi_view_kind_of(by)->traits & DHI_VIEW_COMPARES;
}

static dhm_status check(const dhm_diff *diff, dhm_error *error) {
    const dhm_timings *old_side = diff->sides[DHI_OLD];
    const dhm_timings *new_side = diff->sides[DHI_NEW];
    const dhm_diff_options *options = &diff->options;
    if (!dhm_diff_groups_by(options->by))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a diff is by op, type, module or kernel");
    if (options->by == DHM_BY_KERNEL && (old_side->is_from_report || new_side->is_from_report))
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "%s is a report by op, which has no time for each kernel; give its trace",
                        (old_side->is_from_report ? old_side : new_side)->name);
    if (options->has_limit && !(isfinite(options->fail_above) && options->fail_above >= 0))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the limit must be a percentage of 0 or more");
    if (!old_side->paces.count || !new_side->paces.count)
        return dhi_fail(error, DHM_ERROR_MISMATCH, "%s has no run to compare",
                        (old_side->paces.count ? new_side : old_side)->name);
    if (old_side->unit != new_side->unit)
        return dhi_fail(
            error, DHM_ERROR_MISMATCH,
            "the units differ: %s counts %s and %s counts %s; --clock-hz turns cycles or ticks into time",
            old_side->name, dhm_unit_name(old_side->unit), new_side->name,
            dhm_unit_name(new_side->unit));
    return DHM_OK;
}

static dhm_status check_overlap(const dhm_diff *diff, dhm_error *error) {
    for (size_t i = 0; i < diff->methods.count; i++)
        if (dhi_is_on_both_sides(&diff->methods.items[i]))
            return DHM_OK;
    const dhm_timings *const *sides = diff->sides;
    return dhi_fail(error, DHM_ERROR_MISMATCH,
                    "the sides share no method: %s ran %s, and %s ran %s; --method picks one",
                    sides[DHI_OLD]->name, sides[DHI_OLD]->paces.items[0].method,
                    sides[DHI_NEW]->name, sides[DHI_NEW]->paces.items[0].method);
}

static dhm_status make_changes(dhm_diff *diff, dhi_table *methods, dhm_error *error) {
    DHI_TRY(pair_methods(diff, methods, error));
    DHI_TRY(dhi_diff_group(diff, error));
    DHI_TRY(dhi_diff_label(diff, error));
    return count_runs(diff, methods, error);
}

static dhm_status compare(dhm_diff *diff, const dhm_diff_options *options, dhm_error *error) {
    DHI_TRY(dhi_copy_options(&diff->options, sizeof diff->options, options, error));
    DHI_TRY(check(diff, error));
    DHI_TRY(dhi_selection_read(&diff->selection, diff->options.selection, error));
    if (!diff->selection.has_stat && !diff->sides[DHI_OLD]->lacks_medians &&
        !diff->sides[DHI_NEW]->lacks_medians)
        diff->selection.stat = DHI_STAT_MEDIAN;
    const char *old_name = only_method_of(diff->sides[DHI_OLD]);
    const char *new_name = only_method_of(diff->sides[DHI_NEW]);
    if (old_name && new_name)
        diff->only_method = dhi_same(new_name, "unknown") ? old_name : new_name;
    dhi_table methods = {0};
    dhm_status status = make_changes(diff, &methods, error);
    dhi_table_free(&methods);
    DHI_TRY(status);
    DHI_TRY(check_overlap(diff, error));
    judge_and_rank(diff, &diff->methods);
    judge_and_rank(diff, &diff->rows);
    for (size_t i = 0; i < diff->methods.count; i++)
        dhi_method_gate(diff, &diff->methods.items[i]);
    return add_warnings(diff, error);
}

dhm_status dhm_diff_new(const dhm_timings *old_side, const dhm_timings *new_side,
                        const dhm_diff_options *options, dhm_diff **diff, dhm_error *error) {
    if (!old_side || !new_side || !diff)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a side or the place for the diff is NULL");
    dhm_diff *made = calloc(1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    made->sides[DHI_OLD] = old_side;
    made->sides[DHI_NEW] = new_side;
    dhm_status status = compare(made, options, error);
    if (status == DHM_OK)
        *diff = made;
    else
        dhm_diff_free(made);
    return status;
}

void dhm_diff_free(dhm_diff *diff) {
    if (!diff)
        return;
    dhi_selection_free(&diff->selection);
    free(diff->methods.items);
    free(diff->rows.items);
    free((void *)diff->warnings.items);
    dhi_arena_free(&diff->arena);
    free(diff);
}

const dhm_change *dhm_diff_method(const dhm_diff *diff, size_t position) {
    return diff && position < diff->methods.count ? &diff->methods.items[position].change : NULL;
}

const dhm_change *dhm_diff_row(const dhm_diff *diff, size_t position) {
    return diff && position < diff->rows.count ? &diff->rows.items[position].change : NULL;
}

const char *dhm_diff_warning(const dhm_diff *diff, size_t position) {
    return diff && position < diff->warnings.count ? diff->warnings.items[position] : NULL;
}
