/* The user's dhm_selection, checked and made ready for use. Whatever groups by source reads one
 * first, so that its options mean the same in every command. */
#ifndef DHI_VIEW_SELECTION_H
#define DHI_VIEW_SELECTION_H

#include "base/arena.h"

#include <dhmap/view.h>

#include <regex.h>

typedef enum dhi_stat { DHI_STAT_MEAN, DHI_STAT_MEDIAN, DHI_STAT_MIN, DHI_STATS } dhi_stat;

typedef struct dhi_pattern {
    bool is_given;
    regex_t compiled;
} dhi_pattern;

typedef struct dhi_selection {
    dhi_stat stat;
    bool has_stat; /* the user chose it */
    bool fold;
    size_t depth;
    dhi_pattern focus, ignore;
} dhi_selection;

/* `given` may be NULL. Free the selection even after a failure; all zero may be freed too. */
dhm_status dhi_selection_read(dhi_selection *selection, const dhm_selection *given,
                              dhm_error *error);
void dhi_selection_free(dhi_selection *selection);

/* Stores the path with its layers' numbers folded if `folds`, or else the path. NULL gives NULL. */
dhm_status dhi_fold_module(bool folds, dhi_arena *arena, const char *path, const char **folded,
                           dhm_error *error);

/* Stores the module's path cut to the selection's depth, and in `folded` that with its layers'
 * numbers folded where it asks for that. Both are NULL for NULL, and may be `path` itself. */
dhm_status dhi_select_module(const dhi_selection *selection, dhi_arena *arena, const char *path,
                             const char **cut, const char **folded, dhm_error *error);

/* Whether something of this op and file, with parts in these modules, keeps a row of its own. A
 * module is searched both as it is and as the selection folds it. Any text may be NULL. */
dhm_status dhi_selection_keeps(const dhi_selection *selection, const char *op, const char *file,
                               const char *const *modules, size_t module_count, bool *keeps,
                               dhm_error *error);

static inline bool dhi_selection_filters(const dhi_selection *selection) {
    return selection->focus.is_given || selection->ignore.is_given;
}

#endif
