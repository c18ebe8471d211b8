/* Turns Python's values into C's, and refuses those that would change on the way. */
#include "native.h"

#include <string.h>

bool to_integer(PyObject *value, const char *name, int64_t least, int64_t most, dhm_status status,
                int64_t *number) {
    if (!PyLong_CheckExact(value) && !PyIndex_Check(value)) {
        raise_wrong_type(name, "an integer", value);
        return false;
    }
    int overflow = 0;
    *number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (*number == -1 && PyErr_Occurred())
        return false;
    if (!overflow && *number >= least && *number <= most)
        return true;
    raise_status(status, "%s must be from %lld to %lld", name, (long long)least, (long long)most);
    return false;
}

/* Replaces a pending failure to encode with an error of ours. */
static void refuse_encoding(const char *name, dhm_status status) {
    if (!PyErr_ExceptionMatches(PyExc_UnicodeEncodeError))
        return;
    PyErr_Clear();
    raise_status(status, "%s holds a character that cannot be encoded, such as a surrogate", name);
}

static const char *without_nul(const char *text, Py_ssize_t size, const char *name,
                               dhm_status status) {
    if (strlen(text) == (size_t)size)
        return text;
    raise_status(status, "%s holds a NUL character", name);
    return NULL;
}

const char *to_text(PyObject *value, const char *name, dhm_status status) {
    if (!PyUnicode_Check(value)) {
        raise_wrong_type(name, "a str", value);
        return NULL;
    }
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    if (!text)
        refuse_encoding(name, status);
    return text ? without_nul(text, size, name, status) : NULL;
}

arguments arguments_open(PyObject *keywords) {
    PyObject *kept = PyList_New(0);
    return (arguments){keywords, kept, !kept};
}

void arguments_close(arguments *all) {
    Py_CLEAR(all->kept);
}

/* Takes over a new reference, or NULL after a failure, and lends it back. */
static PyObject *keep(arguments *all, PyObject *object) {
    all->failed |= !object || PyList_Append(all->kept, object) != 0;
    Py_XDECREF(object);
    return all->failed ? NULL : object;
}

void *arguments_allocate(arguments *all, size_t count, size_t size) {
    if (all->failed)
        return NULL;
    PyObject *block =
        keep(all, count < PY_SSIZE_T_MAX / size
                      ? PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * size))
                      : PyErr_NoMemory());
    return block && count ? memset(PyByteArray_AsString(block), 0, count * size) : NULL;
}

/* Not by PyDict_GetItemString, which takes a failed allocation for an absent key. */
PyObject *argument(const arguments *all, const char *name) {
    PyObject *key;
    PyObject *value;
    for (Py_ssize_t at = 0;
         !all->failed && all->given && PyDict_Next(all->given, &at, &key, &value);)
        if (PyUnicode_Check(key) && PyUnicode_CompareWithASCIIString(key, name) == 0)
            return value == Py_None ? NULL : value;
    return NULL;
}

size_t tuple_argument(arguments *all, const char *name, PyObject **tuple) {
    *tuple = argument(all, name);
    Py_ssize_t size = *tuple ? PyTuple_Size(*tuple) : 0;
    all->failed |= size < 0;
    return size < 0 ? 0 : (size_t)size;
}

bool flag_argument(arguments *all, const char *name) {
    PyObject *value = argument(all, name);
    int truth = value ? PyObject_IsTrue(value) : 0;
    all->failed |= truth < 0;
    return truth > 0;
}

uint32_t count_argument(arguments *all, const char *name) {
    PyObject *value = argument(all, name);
    int64_t number = 0;
    all->failed |=
        value && !to_integer(value, name, 0, UINT32_MAX - 1, DHM_ERROR_ARGUMENT, &number);
    return all->failed ? 0 : (uint32_t)number;
}

const char *text_value(arguments *all, PyObject *value, const char *name) {
    if (all->failed || !value || value == Py_None)
        return NULL;
    const char *text = to_text(value, name, DHM_ERROR_ARGUMENT);
    all->failed = !text;
    return text;
}

const char *text_argument(arguments *all, const char *name) {
    return text_value(all, argument(all, name), name);
}

char character_argument(arguments *all, const char *name) {
    const char *text = text_argument(all, name);
    if (!text)
        return 0;
    if (strlen(text) != 1) {
        raise_status(DHM_ERROR_ARGUMENT, "%s must be one ASCII character", name);
        all->failed = true;
    }
    return text[0];
}

static const char *path_value(arguments *all, PyObject *value, const char *name) {
    PyObject *path = keep(all, PyOS_FSPath(value));
    if (!path && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        raise_wrong_type(name, "a path", value);
    }
    if (path && PyUnicode_Check(path) && !(path = keep(all, PyUnicode_EncodeFSDefault(path))))
        refuse_encoding(name, DHM_ERROR_ARGUMENT);
    const char *text =
        path ? without_nul(PyBytes_AsString(path), PyBytes_Size(path), name, DHM_ERROR_ARGUMENT)
             : NULL;
    all->failed = !text;
    return text;
}

const char *path_argument(arguments *all, const char *name) {
    PyObject *value = argument(all, name);
    return value ? path_value(all, value, name) : NULL;
}

input input_value(arguments *all, PyObject *value, const char *name) {
    if (all->failed || !value)
        return (input){0};
    if (PyBytes_Check(value))
        return (input){.bytes = PyBytes_AsString(value), .size = (size_t)PyBytes_Size(value)};
    return (input){.path = path_value(all, value, name)};
}

input input_argument(arguments *all, const char *name) {
    return input_value(all, argument(all, name), name);
}

static const char *const *list_argument(arguments *all, const char *name, size_t *count,
                                        const char *(*read)(arguments *, PyObject *,
                                                            const char *)) {
    PyObject *given;
    *count = tuple_argument(all, name, &given);
    const char **items = arguments_allocate(all, *count, sizeof *items);
    for (size_t i = 0; !all->failed && i < *count; i++)
        items[i] = read(all, PyTuple_GetItem(given, (Py_ssize_t)i), name);
    return items;
}

const char *const *texts_argument(arguments *all, const char *name, size_t *count) {
    return list_argument(all, name, count, text_value);
}

const char *const *paths_argument(arguments *all, const char *name, size_t *count) {
    return list_argument(all, name, count, path_value);
}

bool real_argument(arguments *all, const char *name, double *value) {
    PyObject *given = argument(all, name);
    *value = given ? PyFloat_AsDouble(given) : 0;
    if (given && PyErr_Occurred()) {
        PyErr_Clear();
        raise_wrong_type(name, "a number", given);
        all->failed = true;
    }
    return given && !all->failed;
}

const dhm_selection *selection_arguments(arguments *all) {
    dhm_selection *selection = arguments_allocate(all, 1, sizeof *selection);
    if (!selection)
        return NULL;
    selection->size = sizeof *selection;
    selection->stat = text_argument(all, "stat");
    selection->fold = flag_argument(all, "fold");
    selection->depth = count_argument(all, "depth");
    selection->focus = text_argument(all, "focus");
    selection->ignore = text_argument(all, "ignore");
    return selection;
}

dhm_by view_argument(arguments *all) {
    const char *name = text_argument(all, "by");
    if (!name)
        return count_argument(all, "depth") ? DHM_BY_MODULE : DHM_BY_OP;
    for (dhm_by by = DHM_BY_OP; dhm_by_name(by); by++)
        if (strcmp(name, dhm_by_name(by)) == 0)
            return by;
    raise_status(DHM_ERROR_ARGUMENT,
                 "by takes op, event, type, module, line, backend or kernel, not %R",
                 argument(all, "by"));
    all->failed = true;
    return DHM_BY_OP;
}
