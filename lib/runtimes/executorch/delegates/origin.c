#include "runtimes/executorch/delegates/origin.h"

#include "runtimes/executorch/provenance.h"

#define QUOTED(text) DHI_HISTORY_QUOTE text DHI_HISTORY_QUOTE

/* Each ancestor holds its own ancestors last, so the oldest is the last in the text. Names are
 * Python's identifiers, and need no escapes. */
static dhi_str last_value(dhi_str history, const char *key, char end) {
    size_t at = dhi_str_find_last(history, key);
    dhi_str value = {0};
    if (at != DHI_NOWHERE) {
        dhi_str rest = dhi_str_from(history, at + strlen(key));
        dhi_str_split(&rest, end, &value);
    }
    return value;
}

const char *dhi_origin_in_history(dhi_cursor *cursor, dhi_arena *arena, dhi_str history) {
    dhi_str name = last_value(history, QUOTED("name") ": " DHI_HISTORY_QUOTE, '\\');
    dhi_str graph = last_value(history, QUOTED("graph_id") ": ", ',');
    if (!name.size || !graph.size || dhi_utf8_prefix(name) < name.size ||
        dhi_utf8_prefix(graph) < graph.size)
        return NULL;
    const char *origin =
        dhi_arena_printf(arena, "exported:%.*s@%.*s", DHI_STR_ARGS(name), DHI_STR_ARGS(graph));
    dhi_cursor_allocated(cursor, origin != NULL);
    return origin;
}
