/* Runs the library's jobs without the interpreter's lock, and keeps what they open in capsules. */
#include "native.h"

#include <stdlib.h>

static const char capsule_name[] = "dhmap._native.held";

static void free_held(held *all) {
    dhm_accuracy_free(all->accuracy);
    dhm_tensors_free(all->sides[0]);
    dhm_tensors_free(all->sides[1]);
    dhm_memory_free(all->memory);
    dhm_size_free(all->size);
    dhm_oplist_free(all->oplist);
    dhm_timings_free(all->timings);
    dhm_findings_free(all->findings);
    dhm_profile_free(all->profile);
    dhm_map_free(all->map);
    dhm_files_free(all->files);
    free(all);
}

static void free_capsule(PyObject *capsule) {
    free_held(PyCapsule_GetPointer(capsule, capsule_name));
}

const held *held_argument(arguments *all, const char *name) {
    static const held nothing;
    PyObject *value = argument(all, name);
    if (!value)
        return &nothing;
    if (PyCapsule_IsValid(value, capsule_name))
        return PyCapsule_GetPointer(value, capsule_name);
    raise_wrong_type(name, "what dhmap opened", value);
    all->failed = true;
    return &nothing;
}

PyObject *run_opening(arguments *all, opening_job *job, const void *request) {
    if (all->failed)
        return NULL;
    held *made = calloc(1, sizeof *made);
    if (!made)
        return raise_status(DHM_ERROR_MEMORY, "out of memory");
    dhm_error error;
    PyThreadState *thread = PyEval_SaveThread();
    dhm_status status = job(request, made, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        status == DHM_OK ? PyCapsule_New(made, capsule_name, free_capsule) : raise_error(&error);
    if (!capsule)
        free_held(made);
    return capsule;
}

static dhm_status print_to(const char *path, size_t width, printing_job *job, const void *request,
                           dhm_output **output, dhm_error *error) {
    dhm_status status =
        path ? dhm_output_to_file(path, output, error) : dhm_output_to_memory(output, error);
    if (status != DHM_OK)
        return status;
    dhm_output_set_screen(*output, width, 0);
    status = job(request, *output, error);
    return status == DHM_OK ? dhm_output_finish(*output, error) : status;
}

static PyObject *bytes_of(const dhm_output *output) {
    size_t size;
    const char *bytes = dhm_output_bytes(output, &size);
    return PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
}

PyObject *run_printing(arguments *all, printing_job *job, const void *request) {
    const char *path = path_argument(all, "output");
    size_t width = count_argument(all, "width");
    if (all->failed)
        return NULL;
    dhm_output *output = NULL;
    dhm_error error;
    PyThreadState *thread = PyEval_SaveThread();
    dhm_status status = print_to(path, width, job, request, &output, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status != DHM_OK ? raise_error(&error)
                       : path           ? Py_NewRef(Py_None)
                                        : bytes_of(output);
    dhm_output_free(output);
    return result;
}

bool append_new(PyObject *list, PyObject *item) {
    bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}
