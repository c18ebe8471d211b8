#include "view/view.h"

#include "base/number.h"

#include <math.h>

dhm_match dhi_dominant_match(const dhm_row *row, dhm_match fallback) {
    dhm_match dominant = fallback;
    for (int match = 0; match < DHM_MATCH_COUNT; match++)
        if (row->accounted[match] > row->accounted[dominant])
            dominant = (dhm_match)match;
    return dominant;
}

/* Rows are ranked among their like: each unit, and then whatever does not add up. */
static int rank_of(const dhi_row *row) {
    return row->adds_up ? (int)row->what.unit : DHM_UNIT_COUNT + 1;
}

static int compare_rows(const void *a, const void *b) {
    const dhi_row *left = a;
    const dhi_row *right = b;
    int order = DHI_ORDER(rank_of(left), rank_of(right));
    order = order ? order : DHI_ORDER(left->is_dropped, right->is_dropped);
    order = order ? order : DHI_ORDER(right->weight, left->weight);
    order = order ? order : DHI_ORDER(right->row.self, left->row.self);
    return order ? order : DHI_ORDER(left->born, right->born);
}

static void fold_into_rest(dhi_row *rest, const dhi_row *row) {
    rest->row.count += row->row.count;
    rest->row.self = dhi_add_capped(rest->row.self, row->row.self);
    for (int match = 0; match < DHM_MATCH_COUNT; match++)
        rest->row.accounted[match] =
            dhi_add_capped(rest->row.accounted[match], row->row.accounted[match]);
    rest->row.total = rest->row.self;
    rest->total_weight = rest->weight += row->weight;
    rest->what.match = dhi_dominant_match(&rest->row, row->what.match);
}

/* Moves the rows from `first` to `end`, all of one rank, down to `*kept`, cut to the top ones. */
static dhm_status keep_top(dhm_view *view, size_t first, size_t end, size_t *kept,
                           uint32_t *final_of, dhm_error *error) {
    dhi_row *rows = view->rows.items;
    size_t top = view->options.top;
    size_t cut = top && end - first > top && rows[first].adds_up ? first + top : end;
    while (cut > first && rows[cut - 1].is_dropped)
        cut--;
    for (size_t i = first; i < cut; i++) {
        final_of[rows[i].born] = (uint32_t)*kept;
        rows[(*kept)++] = rows[i];
    }
    if (cut == end)
        return DHM_OK;
    dhi_row rest = {.row = {.is_rest = true, .flops = NAN, .bytes = NAN, .repeats = 1},
                    .method = DHI_NONE,
                    .adds_up = true,
                    .what = {.instruction = -1, .unit = rows[cut].what.unit}};
    for (size_t i = cut; i < end; i++) {
        final_of[rows[i].born] = DHI_NONE;
        fold_into_rest(&rest, &rows[i]);
    }
    size_t runs = dhi_all_runs(view->profile);
    rest.row.per_run = rest.weight / (double)(runs ? runs : 1);
    rest.what.name = dhi_arena_printf(&view->arena, "(%zu more)", end - cut);
    rows[(*kept)++] = rest;
    return dhi_allocated(rest.what.name, error);
}

static dhm_status rank_rows(dhm_view *view, dhm_error *error) {
    uint32_t *final_of = dhi_arena_alloc(&view->arena, view->rows.count, sizeof *final_of);
    DHI_TRY(dhi_allocated(final_of, error));
    dhi_sort(view->rows.items, view->rows.count, sizeof(dhi_row), compare_rows);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < view->rows.count; first = end) {
        int rank = rank_of(&view->rows.items[first]);
        while (end < view->rows.count && rank_of(&view->rows.items[end]) == rank)
            end++;
        DHI_TRY(keep_top(view, first, end, &kept, final_of, error));
    }
    view->rows.count = kept;
    for (size_t i = 0; i < kept; i++)
        view->rows.items[i].row.what = &view->rows.items[i].what;
    for (size_t i = 0; i < view->profile->trace.sites.count; i++)
        if (view->row_of[i] != DHI_NONE)
            view->row_of[i] = final_of[view->row_of[i]];
    return DHM_OK;
}

static void add_to_totals(dhm_view *view, const dhi_row *row) {
    dhm_totals *totals = view->totals;
    while (totals < view->totals + view->unit_count && totals->unit != row->what.unit)
        totals++;
    view->unit_count += totals == view->totals + view->unit_count;
    totals->unit = row->what.unit;
    totals->wall = totals->total = dhi_add_capped(totals->total, row->row.self);
    for (int match = 0; match < DHM_MATCH_COUNT; match++)
        totals->accounted[match] =
            dhi_add_capped(totals->accounted[match], row->row.accounted[match]);
}

/* The profile has those of time already, with the wall time that no sum of rows gives. */
static void sum_totals(dhm_view *view) {
    if (view->measure == &dhi_time) {
        memcpy(view->totals, view->profile->totals, sizeof view->profile->totals);
        view->unit_count = view->profile->unit_count;
        return;
    }
    for (size_t i = 0; i < view->rows.count; i++)
        add_to_totals(view, &view->rows.items[i]);
}

static dhm_status build(dhm_view *view, const dhm_view_options *options, dhm_error *error) {
    DHI_TRY(dhi_copy_options(&view->options, sizeof view->options, options, error));
    view->kind = view->kind ? view->kind : dhi_view_kind_of(view->options.by);
    if (!view->kind)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "there is no view number %d",
                        (int)view->options.by);
    DHI_TRY(dhi_selection_read(&view->selection, view->options.selection, error));
    DHI_TRY(dhi_view_group(view, error));
    DHI_TRY(dhi_view_weigh(view, error));
    sum_totals(view);
    if (dhi_view_has(view, DHI_VIEW_NESTS))
        DHI_TRY(dhi_view_total_modules(view, error));
    DHI_TRY(rank_rows(view, error));
    return view->lacks_samples ? DHM_OK : dhi_view_sample(view, error);
}

static dhm_status make(dhm_view blank, const dhm_view_options *options, dhm_view **view,
                       dhm_error *error) {
    if (!blank.profile || !view)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the profile or the place for the view is NULL");
    dhm_view *made = calloc(1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    *made = blank;
    dhm_status status = build(made, options, error);
    if (status == DHM_OK)
        *view = made;
    else
        dhm_view_free(made);
    return status;
}

dhm_status dhi_view_new(const dhm_profile *profile, const dhm_view_options *options,
                        const dhi_measure *measure, dhm_view **view, dhm_error *error) {
    return make((dhm_view){.profile = profile, .measure = measure}, options, view, error);
}

dhm_status dhi_view_weighed(const dhm_profile *profile, const dhm_view_options *options,
                            dhm_view **view, dhm_error *error) {
    return make((dhm_view){.profile = profile, .measure = &dhi_time, .lacks_samples = true},
                options, view, error);
}

dhm_status dhi_view_of_kind(const dhm_profile *profile, const dhi_view_kind *kind, dhm_view **view,
                            dhm_error *error) {
    return make((dhm_view){.profile = profile, .kind = kind, .measure = &dhi_time}, NULL, view,
                error);
}

dhm_status dhm_view_new(const dhm_profile *profile, const dhm_view_options *options,
                        dhm_view **view, dhm_error *error) {
    return dhi_view_new(profile, options, &dhi_time, view, error);
}

void dhm_view_free(dhm_view *view) {
    if (!view)
        return;
    dhi_selection_free(&view->selection);
    free(view->rows.items);
    free(view->samples);
    free(view->sample_runs);
    dhi_arena_free(&view->arena);
    free(view);
}

size_t dhm_view_row_count(const dhm_view *view) {
    return view ? view->rows.count : 0;
}

const dhm_row *dhm_view_row(const dhm_view *view, size_t position) {
    return view && position < view->rows.count ? &view->rows.items[position].row : NULL;
}

bool dhm_view_event_row(const dhm_view *view, size_t event, size_t *position) {
    const dhi_trace *trace = &view->profile->trace;
    uint32_t row =
        event < trace->events.count ? view->row_of[trace->events.items[event].site] : DHI_NONE;
    if (row != DHI_NONE)
        *position = row;
    return row != DHI_NONE;
}
