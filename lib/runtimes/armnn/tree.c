#include "runtimes/armnn/tree.h"

#include "base/number.h"
#include "codec/csv.h"
#include "runtimes/armnn/sites.h"

static void name_node(dhi_armnn_node *node, dhi_str key) {
    size_t mark = dhi_str_find_last(key, "_#");
    dhi_str counter = dhi_str_from(key, mark == DHI_NOWHERE ? key.size : mark + 2);
    uint64_t number;
    bool negative;
    /* A locale may group the counter's digits with either mark. */
    char other = dhi_str_find(counter, ".") == DHI_NOWHERE ? '.' : ',';
    bool counted = dhi_csv_number(counter, other, 0, &number, &negative) && number < SIZE_MAX;
    node->label = dhi_str_first(key, counted ? mark : key.size);
    node->order = counted ? (size_t)number : node->place;
    node->is_kernel =
        dhi_str_starts(key, "OpenClKernelTimer") || dhi_str_starts(key, "NeonKernelTimer");
}

/* A number that follows a locale is no JSON, but Arm NN gives each a line of its own. */
static bool take_printed_number(dhi_armnn_tree *tree, int shift, uint64_t *value) {
    enum { LONGEST = 64 };
    dhi_cursor *cursor = &tree->json.cursor;
    dhi_str rest = dhi_str_first(dhi_cursor_rest(cursor), LONGEST);
    size_t end = 0;
    while (end < rest.size && rest.data[end] != '\n' && rest.data[end] != '\r')
        end++;
    dhi_str number = dhi_str_trim(dhi_str_first(rest, end));
    dhi_str_strip_suffix(&number, ",");
    if (end == LONGEST || !dhi_armnn_read_number(number, shift, value, &tree->localised))
        return false;
    dhi_cursor_take(cursor, number.size);
    return true;
}

static dhi_armnn_series read_series(dhi_armnn_tree *tree, int shift) {
    dhi_json *json = &tree->json;
    size_t first = tree->values.count;
    if (dhi_json_array(json))
        while (dhi_json_item(json)) {
            dhi_json_peek(json);
            size_t at = json->cursor.at;
            uint64_t value = 0;
            bool negative = false;
            if (!take_printed_number(tree, shift, &value) &&
                (!dhi_parse_scaled(dhi_json_scalar(json), shift, &value, &negative) ||
                 (negative && value)))
                dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                                "this is no time: it is negative, too large or not a number");
            dhi_cursor_allocated(&json->cursor, dhi_vec_push(&tree->values, value));
        }
    return (dhi_armnn_series){first, tree->values.count - first};
}

enum { USUAL_SHIFT = 3 };

static int read_unit(dhi_json *json) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t at = json->cursor.at;
    dhi_str unit = dhi_str_trim(dhi_json_string(json));
    for (size_t i = 0; i < DHI_COUNT(units); i++)
        if (dhi_str_is_nocase(unit, units[i]))
            return (int)i * 3;
    dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                    "\"%.*s\" is no unit of time; ns, us, ms and s are read", DHI_STR_ARGS(unit));
    return USUAL_SHIFT;
}

/* The unit follows its values, so the rare ones that are not microseconds are read again. */
static dhi_armnn_series reread_series(dhi_armnn_tree *tree, size_t at, int shift) {
    dhi_cursor *cursor = &tree->json.cursor;
    size_t resume = cursor->at;
    cursor->at = at;
    dhi_armnn_series series = read_series(tree, shift);
    if (cursor->status == DHM_OK)
        cursor->at = resume;
    return series;
}

static int compare_nodes(const void *a, const void *b) {
    const dhi_armnn_node *left = a;
    const dhi_armnn_node *right = b;
    return left->order != right->order ? DHI_ORDER(left->order, right->order)
                                       : DHI_ORDER(left->place, right->place);
}

/* Goes by the counters, since a tool that sorts keys loses the order of execution. */
static void adopt_pending(dhi_armnn_tree *tree, dhi_armnn_node *node, size_t first) {
    size_t count = tree->pending.count - first;
    tree->pending.count = first;
    if (!count)
        return;
    node->children = dhi_arena_copy(&tree->arena, tree->pending.items + first, count, sizeof *node);
    if (!dhi_cursor_allocated(&tree->json.cursor, node->children != NULL) || !node->children)
        return;
    node->child_count = count;
    dhi_sort(node->children, count, sizeof *node, compare_nodes);
}

static void add_child(dhi_armnn_tree *tree, dhi_armnn_node *node, dhi_armnn_node child) {
    if (dhi_str_is_nocase(child.label, "Wall clock time"))
        node->durations = child.durations;
    else if (dhi_str_is_nocase(child.label, "Wall clock time (Start)"))
        node->starts = child.durations;
    else if (!dhi_str_is_nocase(child.label, "Wall clock time (Stop)"))
        dhi_cursor_allocated(&tree->json.cursor, dhi_vec_push(&tree->pending, child));
}

/* Before release 19.08 an event holds its own "raw"; later it holds measurements that do. */
dhi_armnn_node dhi_armnn_read_tree(dhi_armnn_tree *tree, dhi_str key) {
    dhi_json *json = &tree->json;
    dhi_armnn_node node = {.place = json->cursor.at};
    name_node(&node, key);
    size_t first_child = tree->pending.count;
    size_t raw_at = 0;
    int shift = USUAL_SHIFT;
    if (dhi_json_object(json))
        for (dhi_str member; dhi_json_key(json, &member);) {
            node.numbered |= dhi_str_is_nocase(member, "GUID");
            if (dhi_json_peek(json) == DHI_JSON_OBJECT) {
                add_child(tree, &node, dhi_armnn_read_tree(tree, member));
            } else if (dhi_str_is_nocase(member, "raw")) {
                raw_at = json->cursor.at;
                node.durations = read_series(tree, USUAL_SHIFT);
            } else if (dhi_str_is_nocase(member, "unit")) {
                shift = read_unit(json);
            } else {
                dhi_json_skip(json);
            }
        }
    if (raw_at && shift != USUAL_SHIFT && json->cursor.status == DHM_OK)
        node.durations = reread_series(tree, raw_at, shift);
    adopt_pending(tree, &node, first_child);
    return node;
}

void dhi_armnn_tree_free(dhi_armnn_tree *tree) {
    dhi_json_release(&tree->json);
    free(tree->values.items);
    free(tree->pending.items);
    dhi_arena_free(&tree->arena);
}
