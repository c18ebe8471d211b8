/* What the parts of the extension module share. Calls that yield NULL or false have raised. */
#ifndef DHMAP_PYTHON_NATIVE_H
#define DHMAP_PYTHON_NATIVE_H

#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030A0000
#endif
#include <Python.h>

#include <dhmap/accuracy.h>
#include <dhmap/audit.h>
#include <dhmap/diff.h>
#include <dhmap/files.h>
#include <dhmap/import.h>
#include <dhmap/memory.h>
#include <dhmap/oplist.h>

/* errors.c */

/* Each raises a dhmap.Error and returns NULL. Formats are PyUnicode_FromFormat's. */
PyObject *raise_error(const dhm_error *error);
PyObject *raise_status(dhm_status status, const char *format, ...);
PyObject *raise_wrong_type(const char *name, const char *wanted, PyObject *value);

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

/* A tuple of texts, or of paths. */
const char *const *texts_argument(arguments *all, const char *name, size_t *count);
const char *const *paths_argument(arguments *all, const char *name, size_t *count);

/* Whether the argument was given. If so, stores it as a number. */
bool real_argument(arguments *all, const char *name, double *value);

/* The selection that `stat`, `fold`, `depth`, `focus` and `ignore` give, and the view of `by`. */
const dhm_selection *selection_arguments(arguments *all);
dhm_by view_argument(arguments *all);

/* held.c. The functions of the module either open files into a `held`, which Python keeps in a
 * capsule, or print what one holds. So a result can be shown in any format, at any later time. */

/* What is NULL was not opened. Nothing in it changes once Python has it. */
typedef struct held {
    dhm_files *files;
    dhm_map *map;
    dhm_profile *profile;
    dhm_findings *findings;
    dhm_timings *timings;
    dhm_oplist *oplist;
    dhm_size *size;
    dhm_memory *memory;
    dhm_tensors *sides[2];
    dhm_accuracy *accuracy;
} held;

/* Borrowed. It is an empty one where the argument is absent. */
const held *held_argument(arguments *all, const char *name);

/* A job reads nothing of Python's, since it runs without the interpreter's lock. */
typedef dhm_status opening_job(const void *request, held *into, dhm_error *error);
typedef dhm_status printing_job(const void *request, dhm_output *output, dhm_error *error);

/* Both do nothing where the arguments have failed. The first gives a capsule. The second writes to
 * the path `output` and gives None, or else gives the bytes; `width` is that of its tables. */
PyObject *run_opening(arguments *all, opening_job *job, const void *request);
PyObject *run_printing(arguments *all, printing_job *job, const void *request);

/* Takes over `item`, which may be NULL after a failure. */
bool append_new(PyObject *list, PyObject *item);

/* maps.c */

/* The options that `program`, `force`, `reasons` and the argument called `source` give. */
dhm_open_options open_arguments(arguments *all, const char *source);

/* Sorts `paths` and the inputs into their roles, and gives the inputs as they then are. Content in
 * memory keeps the role that it has. */
dhm_status find_files(const char *const *paths, size_t count, dhm_open_options *inputs, held *into,
                      dhm_error *error);

/* The module's functions, which _native.pyi lists. Each is defined as native_NAME. */
/* clang-format off */
#define EACH_FUNCTION(ROW)                                                                         \
    ROW(pack) ROW(open_map) ROW(compose) ROW(warnings) ROW(sidecar) ROW(show) ROW(lookup)          \
    ROW(open_profile) ROW(open_timings) ROW(report) ROW(raw_fields) ROW(events) ROW(explain)       \
    ROW(findings) ROW(diff) ROW(open_oplist) ROW(merge_oplists) ROW(oplist) ROW(operators)         \
    ROW(oplist_has) ROW(oplist_diff) ROW(why) ROW(open_size) ROW(size) ROW(open_memory)            \
    ROW(memory) ROW(open_accuracy) ROW(accuracy) ROW(command)
/* clang-format on */

#define DECLARE_FUNCTION(name) PyObject *native_##name(arguments *all);
EACH_FUNCTION(DECLARE_FUNCTION)

/* builder.c */
PyObject *new_builder_type(void);

/* Python's tables hold every function under one type; the second is for slots. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define AS_SLOT(function) (__extension__(void *)(function))

#endif
