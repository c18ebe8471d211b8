#include "view/selection.h"

#include "base/text.h"

const char *dhm_stat_name(size_t position) {
    static const char *const names[DHI_STATS] = {"mean", "median", "min"};
    return position < DHI_STATS ? names[position] : NULL;
}

static dhm_status read_stat(dhi_selection *selection, const char *name, dhm_error *error) {
    selection->has_stat = name != NULL;
    while (name && selection->stat < DHI_STATS && !dhi_same(name, dhm_stat_name(selection->stat)))
        selection->stat++;
    if (selection->stat == DHI_STATS)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "%s is no statistic; use mean, median or min",
                        name);
    return DHM_OK;
}

static dhm_status read_pattern(dhi_pattern *pattern, const char *text, dhm_error *error) {
    int failure = text ? regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB) : 0;
    pattern->is_given = text && !failure;
    if (!failure || failure == REG_ESPACE)
        return dhi_allocated(!failure, error);
    char reason[128];
    regerror(failure, &pattern->compiled, reason, sizeof reason);
    return dhi_fail(error, DHM_ERROR_ARGUMENT, "'%.200s' is no regular expression: %s", text,
                    reason);
}

dhm_status dhi_selection_read(dhi_selection *selection, const dhm_selection *given,
                              dhm_error *error) {
    dhm_selection wanted;
    *selection = (dhi_selection){0};
    DHI_TRY(dhi_copy_options(&wanted, sizeof wanted, given, error));
    selection->fold = wanted.fold;
    selection->depth = wanted.depth;
    DHI_TRY(read_pattern(&selection->focus, wanted.focus, error));
    DHI_TRY(read_pattern(&selection->ignore, wanted.ignore, error));
    return read_stat(selection, wanted.stat, error);
}

void dhi_selection_free(dhi_selection *selection) {
    if (selection->focus.is_given)
        regfree(&selection->focus.compiled);
    if (selection->ignore.is_given)
        regfree(&selection->ignore.compiled);
    selection->focus.is_given = selection->ignore.is_given = false;
}

static const char *cut_to_depth(dhi_arena *arena, const char *path, size_t depth) {
    for (size_t at = 0; depth && path[at]; at++)
        if (path[at] == '.' && !--depth)
            return dhi_arena_text(arena, (dhi_str){path, at});
    return path;
}

static bool is_number(dhi_str part) {
    return part.size && strspn(part.data, "0123456789") >= part.size;
}

static const char *fold_layers(dhi_arena *arena, const char *path) {
    char *folded = dhi_arena_alloc(arena, strlen(path) + 1, 1);
    size_t used = 0;
    bool has_folded = false;
    for (dhi_str rest = dhi_str_of(path), part; folded && dhi_str_split(&rest, '.', &part);) {
        bool is_last = !part.data[part.size];
        if (is_number(part) && !(is_last && has_folded)) {
            part = dhi_str_of("*");
            has_folded = true;
        }
        memcpy(folded + used, part.data, part.size);
        used += part.size;
        folded[used++] = is_last ? '\0' : '.';
    }
    return folded;
}

dhm_status dhi_fold_module(bool folds, dhi_arena *arena, const char *path, const char **folded,
                           dhm_error *error) {
    *folded = path && folds ? fold_layers(arena, path) : path;
    return dhi_allocated(!path || *folded, error);
}

dhm_status dhi_select_module(const dhi_selection *selection, dhi_arena *arena, const char *path,
                             const char **cut, const char **folded, dhm_error *error) {
    *cut = path ? cut_to_depth(arena, path, selection->depth) : NULL;
    DHI_TRY(dhi_allocated(!path || *cut, error));
    return dhi_fold_module(selection->fold, arena, *cut, folded, error);
}

typedef struct hits {
    bool is_focused, is_ignored;
} hits;

static dhm_status search(const dhi_pattern *pattern, const char *text, bool *found,
                         dhm_error *error) {
    int result =
        pattern->is_given && text ? regexec(&pattern->compiled, text, 0, NULL, 0) : REG_NOMATCH;
    *found |= result == 0;
    return dhi_allocated(result == 0 || result == REG_NOMATCH, error);
}

static dhm_status search_both(const dhi_selection *selection, const char *text, hits *found,
                              dhm_error *error) {
    DHI_TRY(search(&selection->focus, text, &found->is_focused, error));
    return search(&selection->ignore, text, &found->is_ignored, error);
}

static dhm_status search_module(const dhi_selection *selection, const char *module, hits *found,
                                dhm_error *error) {
    dhi_arena scratch = {0};
    const char *folded;
    DHI_TRY(search_both(selection, module, found, error));
    dhm_status status = dhi_fold_module(selection->fold, &scratch, module, &folded, error);
    if (status == DHM_OK && folded != module)
        status = search_both(selection, folded, found, error);
    dhi_arena_free(&scratch);
    return status;
}

dhm_status dhi_selection_keeps(const dhi_selection *selection, const char *op, const char *file,
                               const char *const *modules, size_t module_count, bool *keeps,
                               dhm_error *error) {
    hits found = {0};
    DHI_TRY(search_both(selection, op, &found, error));
    DHI_TRY(search_both(selection, file, &found, error));
    for (size_t i = 0; dhi_selection_filters(selection) && i < module_count; i++)
        DHI_TRY(search_module(selection, modules[i], &found, error));
    *keeps = (found.is_focused || !selection->focus.is_given) && !found.is_ignored;
    return DHM_OK;
}
