/* Opens, packs, composes and searches maps. */
#include "native.h"

#include <dhmap/compose.h>
#include <dhmap/inspect.h>

/* Each reason is a tuple of a node's name, its handle, the text, and its method or None. */
static const dhm_refusal *read_refusals(arguments *all, size_t *count) {
    PyObject *given;
    *count = tuple_argument(all, "reasons", &given);
    dhm_refusal *refusals = arguments_allocate(all, *count, sizeof *refusals);
    for (size_t i = 0; !all->failed && i < *count; i++) {
        PyObject *node = NULL;
        PyObject *handle = NULL;
        PyObject *reason = NULL;
        PyObject *method = NULL;
        int64_t number = 0;
        all->failed =
            !PyArg_ParseTuple(PyTuple_GetItem(given, (Py_ssize_t)i), "OOOO", &node, &handle,
                              &reason, &method) ||
            !to_integer(handle, "a reason's handle", 0, UINT32_MAX, DHM_ERROR_ARGUMENT, &number);
        refusals[i].node = text_value(all, node, "a reason's node");
        refusals[i].handle = (dhm_handle)number;
        refusals[i].reason = text_value(all, reason, "a reason");
        refusals[i].method = text_value(all, method, "a reason's method");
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

dhm_status find_files(const char *const *paths, size_t count, dhm_open_options *inputs, held *into,
                      dhm_error *error) {
    dhm_status status =
        dhm_files_find(DHM_FILES(.paths = paths, .path_count = count,
                                 .map = inputs->source_bytes ? "-" : inputs->source,
                                 .program = inputs->program_bytes ? "-" : inputs->program),
                       &into->files, error);
    if (status == DHM_OK) {
        inputs->source = inputs->source_bytes ? inputs->source : into->files->map;
        inputs->program = inputs->program_bytes ? inputs->program : into->files->program;
    }
    return status;
}

typedef struct packing {
    dhm_open_options inputs;
    const char *path;
} packing;

static dhm_status pack(const void *request, held *into, dhm_error *error) {
    const packing *wanted = request;
    return dhm_pack(&wanted->inputs, wanted->path, &into->map, error);
}

PyObject *native_pack(arguments *all) {
    packing wanted = {open_arguments(all, "source")};
    wanted.path = path_argument(all, "output");
    return run_opening(all, pack, &wanted);
}

static dhm_status open_map(const void *request, held *into, dhm_error *error) {
    dhm_open_options inputs = *(const dhm_open_options *)request;
    dhm_status status = find_files(NULL, 0, &inputs, into, error);
    return status == DHM_OK ? dhm_map_open(&inputs, &into->map, error) : status;
}

PyObject *native_open_map(arguments *all) {
    dhm_open_options inputs = open_arguments(all, "map");
    return run_opening(all, open_map, &inputs);
}

static dhm_status compose(const void *request, held *into, dhm_error *error) {
    const held *const *stages = request;
    return dhm_map_compose(stages[0]->map, stages[1]->map, &into->map, error);
}

PyObject *native_compose(arguments *all) {
    const held *stages[] = {held_argument(all, "first"), held_argument(all, "second")};
    return run_opening(all, compose, (const void *)stages);
}

static const char *warning_of(const held *opened, size_t position) {
    if (opened->profile)
        return dhm_profile_warning(opened->profile, position);
    if (opened->oplist)
        return dhm_oplist_warning(opened->oplist, position);
    return opened->map ? dhm_map_warning(opened->map, position) : NULL;
}

PyObject *native_warnings(arguments *all) {
    const held *opened = held_argument(all, "held");
    PyObject *list = all->failed ? NULL : PyList_New(0);
    for (size_t i = 0; list && warning_of(opened, i); i++)
        if (!append_new(list, PyUnicode_FromFormat("%s", warning_of(opened, i))))
            Py_CLEAR(list);
    return list;
}

typedef struct inspection {
    const dhm_map *map;
    const char *format;
    dhm_query query;
} inspection;

static inspection read_inspection(arguments *all) {
    const dhm_map *map = held_argument(all, "held")->map;
    return (inspection){map, text_argument(all, "format"), {.size = sizeof(dhm_query)}};
}

static dhm_status print_sidecar(const void *request, dhm_output *output, dhm_error *error) {
    return dhm_sidecar_print(((const inspection *)request)->map, output, error);
}

PyObject *native_sidecar(arguments *all) {
    inspection wanted = read_inspection(all);
    return run_printing(all, print_sidecar, &wanted);
}

static dhm_status show(const void *request, dhm_output *output, dhm_error *error) {
    const inspection *wanted = request;
    return dhm_map_show(wanted->map, wanted->format, output, error);
}

PyObject *native_show(arguments *all) {
    inspection wanted = read_inspection(all);
    return run_printing(all, show, &wanted);
}

static dhm_id read_id(arguments *all) {
    PyObject *given = argument(all, "id");
    int64_t number = 0;
    if (!given)
        return (dhm_id){0};
    if (PyUnicode_Check(given))
        return dhm_id_string(text_argument(all, "id"));
    all->failed |= !to_integer(given, "id", INT64_MIN, INT64_MAX, DHM_ERROR_ARGUMENT, &number);
    return dhm_id_integer(number);
}

static dhm_status look_up(const void *request, dhm_output *output, dhm_error *error) {
    const inspection *wanted = request;
    return dhm_map_lookup(wanted->map, &wanted->query, wanted->format, output, NULL, error);
}

PyObject *native_lookup(arguments *all) {
    inspection wanted = read_inspection(all);
    dhm_query *query = &wanted.query;
    query->id = read_id(all);
    query->has_handle = argument(all, "handle") != NULL;
    query->handle = count_argument(all, "handle");
    query->module = text_argument(all, "module");
    query->file = text_argument(all, "file");
    query->line = count_argument(all, "line");
    query->method = text_argument(all, "method");
    query->has_instruction = argument(all, "instruction") != NULL;
    query->instruction = count_argument(all, "instruction");
    return run_printing(all, look_up, &wanted);
}
