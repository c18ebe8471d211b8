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

static dhm_status search(const dhi_pattern *pattern, const char *const *texts, size_t count,
                         bool *found, dhm_error *error) {
    int result = REG_NOMATCH;
    for (size_t i = 0; pattern->is_given && result == REG_NOMATCH && i < count; i++)
        if (texts[i])
            result = regexec(&pattern->compiled, texts[i], 0, NULL, 0);
    *found = result == 0;
    return dhi_allocated(*found || result == REG_NOMATCH, error);
}

dhm_status dhi_selection_keeps(const dhi_selection *selection, const char *const *texts,
                               size_t count, bool *keeps, dhm_error *error) {
    bool is_focused;
    bool is_ignored;
    DHI_TRY(search(&selection->focus, texts, count, &is_focused, error));
    DHI_TRY(search(&selection->ignore, texts, count, &is_ignored, error));
    *keeps = (is_focused || !selection->focus.is_given) && !is_ignored;
    return DHM_OK;
}
