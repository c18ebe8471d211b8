/* Operator lists for selective builds. */
#include "native.h"

typedef struct source {
    const char *path;
    dhm_oplist_options options;
} source;

static dhm_status open_list(const void *given, held *into, dhm_error *error) {
    const source *wanted = given;
    dhm_status status = dhm_files_find(DHM_FILES(.program = wanted->path), &into->files, error);
    if (status != DHM_OK)
        return status;
    return dhm_oplist_open(into->files->program, &wanted->options, &into->oplist, error);
}

PyObject *native_open_oplist(arguments *all) {
    source wanted = {path_argument(all, "path"), {.size = sizeof wanted.options}};
    wanted.options.legacy_not_root = !flag_argument(all, "root");
    wanted.options.legacy_not_for_training = !flag_argument(all, "training");
    return run_opening(all, open_list, &wanted);
}

typedef struct request {
    const held *first, *second;
    const char *format, *op;
} request;

static request read_request(arguments *all) {
    request wanted = {held_argument(all, "held")};
    wanted.second = held_argument(all, "other");
    wanted.format = text_argument(all, "format");
    wanted.op = text_argument(all, "op");
    return wanted;
}

static dhm_status merge(const void *given, held *into, dhm_error *error) {
    const request *wanted = given;
    const dhm_oplist *const lists[] = {wanted->first->oplist, wanted->second->oplist};
    return dhm_oplist_merge(lists, 2, &into->oplist, error);
}

PyObject *native_merge_oplists(arguments *all) {
    request wanted = read_request(all);
    return run_opening(all, merge, &wanted);
}

static dhm_status print_list(const void *given, dhm_output *output, dhm_error *error) {
    return dhm_oplist_print(((const request *)given)->first->oplist, output, error);
}

PyObject *native_oplist(arguments *all) {
    request wanted = read_request(all);
    return run_printing(all, print_list, &wanted);
}

PyObject *native_operators(arguments *all) {
    const dhm_oplist *list = held_argument(all, "held")->oplist;
    PyObject *rows = all->failed ? NULL : PyList_New(0);
    const dhm_operator *op;
    for (size_t i = 0; rows && (op = dhm_oplist_operator(list, i)); i++)
        if (!append_new(rows,
                        Py_BuildValue("{sssNsNsN}", "name", op->name, "is_root_operator",
                                      PyBool_FromLong(op->is_root_operator), "is_used_for_training",
                                      PyBool_FromLong(op->is_used_for_training),
                                      "include_all_overloads",
                                      PyBool_FromLong(op->include_all_overloads))))
            Py_CLEAR(rows);
    return rows;
}

PyObject *native_oplist_has(arguments *all) {
    request wanted = read_request(all);
    const dhm_oplist *list = wanted.first->oplist;
    const char *dtype = text_argument(all, "dtype");
    bool root = flag_argument(all, "root");
    bool training = flag_argument(all, "training");
    if (all->failed)
        return NULL;
    if (!wanted.op)
        return raise_wrong_type("the name", "a str", Py_None);
    if (dtype)
        return PyBool_FromLong(dhm_oplist_is_dtype_selected(list, wanted.op, dtype));
    return PyBool_FromLong(dhm_oplist_is_selected(list, wanted.op) &&
                           (!root || dhm_oplist_is_root(list, wanted.op)) &&
                           (!training || dhm_oplist_is_for_training(list, wanted.op)));
}

static dhm_status print_missing(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    return dhm_oplist_diff(wanted->first->oplist, wanted->second->oplist, wanted->format, output,
                           NULL, error);
}

PyObject *native_oplist_diff(arguments *all) {
    request wanted = read_request(all);
    return run_printing(all, print_missing, &wanted);
}

static dhm_status print_uses(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    return dhm_map_why_operator(wanted->first->map, wanted->op, wanted->format, output, NULL,
                                error);
}

PyObject *native_why(arguments *all) {
    request wanted = read_request(all);
    return run_printing(all, print_uses, &wanted);
}
