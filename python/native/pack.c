#include "native.h"

/* Each reason is a tuple of a node's name, its handle and the text. */
static const dhm_refusal *read_refusals(arguments *all, size_t *count) {
    PyObject *given;
    *count = tuple_argument(all, "reasons", &given);
    dhm_refusal *refusals = arguments_allocate(all, *count, sizeof *refusals);
    for (size_t i = 0; !all->failed && i < *count; i++) {
        PyObject *node = NULL;
        PyObject *handle = NULL;
        PyObject *reason = NULL;
        int64_t number = 0;
        all->failed =
            !PyArg_ParseTuple(PyTuple_GetItem(given, (Py_ssize_t)i), "OOO", &node, &handle,
                              &reason) ||
            !to_integer(handle, "a reason's handle", 0, UINT32_MAX, DHM_ERROR_ARGUMENT, &number);
        refusals[i].node = text_value(all, node, "a reason's node");
        refusals[i].handle = (dhm_handle)number;
        refusals[i].reason = text_value(all, reason, "a reason");
    }
    return refusals;
}

dhm_open_options open_arguments(arguments *all, const char *source) {
    size_t refusal_count;
    const dhm_refusal *refusals = read_refusals(all, &refusal_count);
    input program = input_argument(all, "program");
    input from = input_argument(all, source);
    return (dhm_open_options){.size = sizeof(dhm_open_options),
                              .source = from.path,
                              .source_bytes = from.bytes,
                              .source_size = from.size,
                              .program = program.path,
                              .program_bytes = program.bytes,
                              .program_size = program.size,
                              .force = flag_argument(all, "force"),
                              .refusals = refusals,
                              .refusal_count = refusal_count};
}

static PyObject *pack(const dhm_open_options *options, const char *path) {
    dhm_map *map = NULL;
    dhm_error error;
    PyThreadState *thread = PyEval_SaveThread();
    dhm_status status = dhm_pack(options, path, &map, &error);
    PyEval_RestoreThread(thread);
    if (status != DHM_OK)
        return raise_error(&error);
    bool warned = warn_of_map(map);
    dhm_map_free(map);
    return warned ? Py_NewRef(Py_None) : NULL;
}

PyObject *native_pack(PyObject *module, PyObject *positional, PyObject *keywords) {
    (void)module;
    (void)positional;
    arguments all = arguments_open(keywords);
    dhm_open_options options = open_arguments(&all, "source");
    const char *path = path_argument(&all, "output");
    PyObject *result = all.failed ? NULL : pack(&options, path);
    arguments_close(&all);
    return result;
}
