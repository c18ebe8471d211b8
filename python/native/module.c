/* dhmap._native, on CPython's limited API. _native.pyi describes it. */
#include "native.h"

#include "entry.h"

#include <string.h>

/* The command keeps its arguments and exits with the process, so only __main__ calls this. */
PyObject *native_command(arguments *all) {
    size_t count;
    const char *const *words = paths_argument(all, "words", &count);
    char **argv = arguments_allocate(all, count + 1, sizeof *argv);
    for (size_t i = 0; !all->failed && i < count; i++) {
        argv[i] = arguments_allocate(all, strlen(words[i]) + 1, 1);
        if (argv[i])
            memcpy(argv[i], words[i], strlen(words[i]) + 1);
    }
    return all->failed ? NULL : PyLong_FromLong(cli_main((int)count, argv));
}

static PyObject *call(PyObject *(*function)(arguments *), PyObject *keywords) {
    arguments all = arguments_open(keywords);
    PyObject *result = function(&all);
    arguments_close(&all);
    return result;
}

#define DEFINE_CALL(name)                                                                          \
    static PyObject *call_##name(PyObject *module, PyObject *positional, PyObject *keywords) {     \
        (void)module, (void)positional;                                                            \
        return call(native_##name, keywords);                                                      \
    }
EACH_FUNCTION(DEFINE_CALL)

static int fill_module(PyObject *module) {
    PyObject *builder = new_builder_type();
    int status = builder ? PyModule_AddObjectRef(module, "Builder", builder) : -1;
    Py_XDECREF(builder);
    return status ? status : PyModule_AddStringConstant(module, "version", dhm_version());
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(*-reserved-identifier): CPython chooses the name */

#define LIST_CALL(name) {#name, AS_METHOD(call_##name), METH_VARARGS | METH_KEYWORDS, NULL},

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {EACH_FUNCTION(LIST_CALL){0}};
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, AS_SLOT(fill_module)}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "dhmap._native",
                                     .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&definition);
}
