#include "correlate/frames.h"

#include <inttypes.h>

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

/* Whether `file` starts with all the names of `given`, whichever slashes part them. */
static bool starts_with_path(const char *file, const char *given) {
    dhi_str path = dhi_str_of(given);
    dhi_str_strip_prefix(&path, "./");
    while (path.size && is_slash(path.data[path.size - 1]))
        path.size--;
    for (size_t i = 0; i < path.size; i++)
        if (file[i] != path.data[i] && !(is_slash(file[i]) && is_slash(path.data[i])))
            return false;
    return path.size && (!file[path.size] || is_slash(file[path.size]));
}

/* Most paths are ruled out by their first letter. */
static bool may_start_with(const char *file, const char *given) {
    return given && (file[0] == given[0] || given[0] == '.' || is_slash(given[0]));
}

/* A relative path may stand anywhere in the file's, so that "transformers" names that package
 * wherever it was installed. */
static bool lies_under_any(const char *file, dhi_hidden hidden) {
    for (const char *at = file; hidden.count && *at; at += *at != 0) {
        for (size_t i = 0; i < hidden.count; i++)
            if (may_start_with(at, hidden.paths[i]) && starts_with_path(at, hidden.paths[i]))
                return true;
        while (*at && !is_slash(*at))
            at++;
    }
    return false;
}

const dhm_frame *dhi_source_frame(const dhm_node *node, dhi_hidden hidden) {
    /* A user's own folder may be called "torch", so that name alone is not enough. */
    static const char *const frameworks[] = {
        "site-packages/torch",   "dist-packages/torch", "torch/nn", "torch/_ops.py",
        "torch/_dynamo",         "torch/_export",       "torchao",  "exir",
        "kernels/layer/layer.py"};
    for (size_t i = node->info.frame_count; i-- > 0;) {
        const char *file = node->info.frames[i].file;
        if (file[0] != '<' && !lies_under_any(file, hidden) &&
            !lies_under_any(file, (dhi_hidden){frameworks, DHI_COUNT(frameworks)}))
            return &node->info.frames[i];
    }
    return NULL;
}

const char *dhi_spell_frame(dhi_arena *arena, const dhm_frame *frame) {
    return dhi_arena_printf(arena, "%s:%" PRIu32, dhi_base_name(frame->file), frame->line);
}
