/* What the parts of the extension module share. Calls that yield NULL or false have raised. */
#ifndef DHMAP_PYTHON_NATIVE_H
#define DHMAP_PYTHON_NATIVE_H

#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030A0000
#endif
#include <Python.h>

#include <dhmap/import.h>

/* errors.c */

/* Each raises a dhmap.Error and returns NULL. Formats are PyUnicode_FromFormat's. */
PyObject *raise_error(const dhm_error *error);
PyObject *raise_status(dhm_status status, const char *format, ...);
PyObject *raise_wrong_type(const char *name, const char *wanted, PyObject *value);

/* Turns each of the map's warnings into a dhmap.MapWarning. */
bool warn_of_map(const dhm_map *map);

/* arguments.c */

/* An integer from `least` to `most`; one outside them raises with `status`. */
bool to_integer(PyObject *value, const char *name, int64_t least, int64_t most, dhm_status status,
                int64_t *number);

/* The UTF-8 of a str, which lives as long as the str. A NUL or surrogate raises with `status`. */
const char *to_text(PyObject *value, const char *name, dhm_status status);

/* A call's keyword arguments. After the first failure every accessor yields zero, as it does for an
 * absent argument or None, so that a caller checks `failed` once. */
typedef struct arguments {
    PyObject *given; /* borrowed */
    PyObject *kept;  /* the objects behind the pointers handed out */
    bool failed;
} arguments;

arguments arguments_open(PyObject *keywords);
void arguments_close(arguments *all);

/* A file's path, or its content. */
typedef struct input {
    const char *path;
    const void *bytes;
    size_t size;
} input;

PyObject *argument(const arguments *all, const char *name);                /* borrowed */
size_t tuple_argument(arguments *all, const char *name, PyObject **tuple); /* gives its size */
bool flag_argument(arguments *all, const char *name);
uint32_t count_argument(arguments *all, const char *name);
char character_argument(arguments *all, const char *name);
const char *text_argument(arguments *all, const char *name);
const char *path_argument(arguments *all, const char *name);
input input_argument(arguments *all, const char *name);

/* The same for the items of an argument, where `name` is only for messages. */
const char *text_value(arguments *all, PyObject *value, const char *name);
input input_value(arguments *all, PyObject *value, const char *name);

/* Zeroed memory that lasts until the arguments are closed. */
void *arguments_allocate(arguments *all, size_t count, size_t size);

/* pack.c */

/* The options that `program`, `force`, `reasons` and the argument called `source` give. */
dhm_open_options open_arguments(arguments *all, const char *source);
PyObject *native_pack(PyObject *module, PyObject *positional, PyObject *keywords);

/* report.c */
PyObject *native_report(PyObject *module, PyObject *positional, PyObject *keywords);

/* builder.c */
PyObject *new_builder_type(void);

/* Python's tables hold every function under one type; the second is for slots. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define AS_SLOT(function) (__extension__(void *)(function))

#endif
