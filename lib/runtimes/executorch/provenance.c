#include "runtimes/executorch/provenance.h"

#include "map/op_names.h"

/* No module's path is taken to hold more semicolons than this. */
enum { MOST_SEMICOLONS = 4 };

/* Takes the key off "key,path". It repeats the path, so both hold as many commas, which a sliced
 * container or a ModuleDict's key brings. */
static dhi_str take_key(dhi_str *entry) {
    dhi_str whole = *entry;
    size_t commas = 0;
    for (size_t i = 0; i < entry->size; i++)
        commas += entry->data[i] == ',';
    dhi_str dropped;
    for (size_t i = 0; i <= commas / 2; i++)
        dhi_str_split(entry, ',', &dropped);
    return dhi_str_first(whole, whole.size - entry->size - 1);
}

static bool ends_with(dhi_str text, dhi_str end) {
    return end.size <= text.size && dhi_str_equal(dhi_str_from(text, text.size - end.size), end);
}

/* The key of a module's second call ends in "@1". */
static bool key_repeats_path(dhi_str entry) {
    dhi_str key = take_key(&entry);
    return dhi_str_find(entry, ";") != DHI_NOWHERE &&
           (ends_with(key, entry) ||
            ends_with(dhi_str_first(key, dhi_str_find_last(key, "@")), entry));
}

/* Semicolons part the entries, but a ModuleDict's key may hold some too. */
static dhi_str last_entry(dhi_str stack) {
    dhi_str shortest = {0};
    size_t start = stack.size;
    for (int passed = 0; passed <= 2 * MOST_SEMICOLONS && start != DHI_NOWHERE; passed++) {
        start = dhi_str_find_last(dhi_str_first(stack, start), ";");
        dhi_str entry = dhi_str_from(stack, start == DHI_NOWHERE ? 0 : start + 1);
        if (!passed)
            shortest = entry;
        else if (passed % 2 == 0 &&
                 key_repeats_path(dhi_str_first(entry, dhi_str_find_last(entry, ","))))
            return entry;
    }
    return shortest;
}

/* The stack's last entry is "key,path,class", or in older records "key:(path,class)". */
dhi_str dhi_innermost_module(dhi_str stack) {
    dhi_str entry = last_entry(stack);
    size_t class_at = dhi_str_find_last(entry, ",");
    if (class_at == DHI_NOWHERE)
        return (dhi_str){0};
    dhi_str path = dhi_str_first(entry, class_at);
    size_t older = dhi_str_ends(entry, ")") ? dhi_str_find(path, ":(") : DHI_NOWHERE;
    if (older != DHI_NOWHERE)
        path = dhi_str_from(path, older + 2);
    else
        take_key(&path);
    while (dhi_str_strip_prefix(&path, "L['self']"))
        dhi_str_strip_prefix(&path, ".");
    /* The exporter files the nodes that it adds itself under this made-up module. */
    return dhi_str_starts(path, "_empty_nn_module_stack") ? (dhi_str){0} : path;
}

/* A history is a list of the node's parents, each of which holds the list of its own:
 *
 *     [{"name": "mm", "target": "aten.mm.default", "graph_id": 7, "pass_name": "…",
 *       "from_node": [{"name": "linear", "target": "aten.linear.default", …}]}]
 *
 * Each pass adds a level, so a history can nest deeper than the JSON reader allows. It is scanned
 * as text instead, and each answer is kept with the depth at which it was found. */
typedef struct answer {
    dhi_str op;
    size_t depth;
} answer;

/* In order of preference. */
enum {
    IN_EXPORTED_GRAPH,
    OLDEST_TRACED, /* in a graph that was traced again; older ones can hold Python's names */
    OLDEST,
    ANSWERS
};

typedef struct scanner {
    dhi_str rest;
    dhi_str graph_id;
    dhi_str only;   /* the one op that may be an answer, or no data */
    dhi_str target; /* of the ancestor being read, with no overload; no data unless it is an op */
    size_t depth;
    answer answers[ANSWERS];
} scanner;

/* No data for a name that is no operator's, such as "linear" or "<built-in function add>". */
static dhi_str without_overload(dhi_str op) {
    size_t overload = dhi_str_find_last(op, ".");
    bool is_operator = overload != dhi_str_find(op, ".") && dhi_str_find(op, " ") == DHI_NOWHERE;
    return is_operator ? dhi_str_first(op, overload) : (dhi_str){0};
}

/* Takes the text up to the closing quote, and that quote. Each escape of the history's own JSON is
 * itself escaped, and so starts with two backslashes. */
static dhi_str take_string(dhi_str *rest) {
    size_t end = 0;
    while (end < rest->size) {
        const char *found = memchr(rest->data + end, '\\', rest->size - end);
        end = found ? (size_t)(found - rest->data) : rest->size;
        dhi_str escape = dhi_str_from(*rest, end);
        if (!found || dhi_str_starts(escape, DHI_HISTORY_QUOTE))
            break;
        end += dhi_str_starts(escape, "\\\\\\") ? 4 : 2;
    }
    dhi_str text = dhi_str_first(*rest, end);
    *rest = dhi_str_from(*rest, end + strlen(DHI_HISTORY_QUOTE));
    return text;
}

/* The string or number after a key. */
static dhi_str take_value(dhi_str *rest) {
    while (dhi_str_strip_prefix(rest, ":") || dhi_str_strip_prefix(rest, " "))
        continue;
    if (dhi_str_strip_prefix(rest, DHI_HISTORY_QUOTE))
        return take_string(rest);
    size_t digits = 0;
    while (digits < rest->size && dhi_is_digit(rest->data[digits]))
        digits++;
    return dhi_str_first(*rest, digits);
}

static void note_answer(scanner *scan, size_t which) {
    if (scan->target.data)
        scan->answers[which] = (answer){scan->target, scan->depth};
}

static void read_field(scanner *scan, dhi_str key) {
    dhi_str value = take_value(&scan->rest);
    if (dhi_str_is(key, "target")) {
        dhi_str op = without_overload(value);
        scan->target = !scan->only.data || dhi_str_equal(op, scan->only) ? op : (dhi_str){0};
        note_answer(scan, OLDEST);
    } else if (dhi_str_is(key, "pass_name") && dhi_str_is(value, "ExportedProgram.module()")) {
        note_answer(scan, OLDEST_TRACED);
    } else if (dhi_str_is(key, "graph_id") && value.size && dhi_str_equal(value, scan->graph_id) &&
               !scan->answers[IN_EXPORTED_GRAPH].op.data) {
        /* An id is an address, which an older graph may have had before. */
        note_answer(scan, IN_EXPORTED_GRAPH);
    }
}

/* Of several parents only the last counts, so what its elder siblings gave is forgotten. */
static void enter_ancestor(scanner *scan) {
    scan->depth++;
    scan->target = (dhi_str){0};
    for (size_t i = 0; i < ANSWERS; i++)
        if (scan->answers[i].depth >= scan->depth)
            scan->answers[i] = (answer){0};
}

dhi_str dhi_source_op(dhi_str history, dhi_str op, dhi_str graph_id) {
    scanner scan = {.rest = history, .graph_id = graph_id};
    dhi_str own = without_overload(op);
    /* A quantize node descends from the op that it observed, but is an op of its own. */
    if (dhi_is_quantization(dhi_str_from(own, dhi_str_find(own, ".") + 1)))
        scan.only = own;
    while (scan.rest.size) {
        char next = scan.rest.data[0];
        scan.rest = dhi_str_from(scan.rest, 1);
        if (next == '{')
            enter_ancestor(&scan);
        else if (next == '}' && scan.depth)
            scan.depth--;
        else if (next == '"')
            read_field(&scan, take_string(&scan.rest));
    }
    for (size_t i = 0; i < ANSWERS; i++)
        if (scan.answers[i].op.data)
            return scan.answers[i].op;
    return history.size ? own : (dhi_str){0};
}
