/* Raises the exceptions that dhmap/_errors.py defines. */
#include "native.h"

#include <stdarg.h>

static PyObject *errors_attribute(const char *name) {
    PyObject *module = PyImport_ImportModule("dhmap._errors");
    PyObject *attribute = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return attribute;
}

/* Takes over `values`, the arguments for `maker`, which may be NULL after a failure. */
static PyObject *raise_made(const char *maker, PyObject *values) {
    PyObject *make = values ? errors_attribute(maker) : NULL;
    PyObject *exception = make ? PyObject_CallObject(make, values) : NULL;
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    Py_XDECREF(make);
    Py_XDECREF(values);
    return NULL;
}

PyObject *raise_error(const dhm_error *error) {
    char text[DHM_ERROR_TEXT_SIZE];
    return raise_made("from_library",
                      Py_BuildValue("(iyyIIL)", (int)error->status,
                                    dhm_error_describe(error, text, sizeof text), error->file,
                                    (unsigned)error->line, (unsigned)error->column,
                                    (long long)error->offset));
}

PyObject *raise_status(dhm_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *text = PyUnicode_FromFormatV(format, values);
    va_end(values);
    return text ? raise_made("from_status", Py_BuildValue("(iN)", (int)status, text)) : NULL;
}

PyObject *raise_wrong_type(const char *name, const char *wanted, PyObject *value) {
    return raise_made("wrong_type", Py_BuildValue("(ssO)", name, wanted, value));
}
