/* dhm_builder behind the methods of ExecuTorch's DelegateMappingBuilder.
 *
 * Reading a caller's value can run Python code that changes its list or this very builder, so
 * nothing of either is held across such a step. */
#include "native.h"

#include <stdlib.h>

typedef struct builder_object {
    PyObject base;
    dhm_builder *builder;
    bool generates;
    PyObject *meta_name, *handle_key; /* made once, since every node needs them */
} builder_object;

static PyObject *builder_new(PyTypeObject *type, PyObject *positional, PyObject *keywords) {
    builder_object *self = (builder_object *)PyType_GenericNew(type, positional, keywords);
    if (!self)
        return NULL;
    self->builder = dhm_builder_new(DHM_IDS_MANUAL);
    if (!self->builder)
        raise_status(DHM_ERROR_MEMORY, "out of memory");
    else if ((self->meta_name = PyUnicode_InternFromString("meta")))
        self->handle_key = PyUnicode_InternFromString("debug_handle");
    if (!self->handle_key)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static int builder_init(builder_object *self, PyObject *positional, PyObject *keywords) {
    char *names[] = {"generated_identifiers", NULL};
    int generates = 0;
    if (!PyArg_ParseTupleAndKeywords(positional, keywords, "|p:DelegateMappingBuilder", names,
                                     &generates))
        return -1;
    dhm_builder *fresh = dhm_builder_new(generates ? DHM_IDS_GENERATED : DHM_IDS_MANUAL);
    if (!fresh) {
        raise_status(DHM_ERROR_MEMORY, "out of memory");
        return -1;
    }
    dhm_builder_free(self->builder);
    self->builder = fresh;
    self->generates = generates;
    return 0;
}

static void builder_dealloc(builder_object *self) {
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    dhm_builder_free(self->builder);
    Py_XDECREF(self->meta_name);
    Py_XDECREF(self->handle_key);
    freefunc release = __extension__(freefunc) PyType_GetSlot(type, Py_tp_free);
    release(self);
    Py_DECREF(type);
}

/* A new reference to meta["debug_handle"], or to None where that is absent. */
static PyObject *handle_in(const builder_object *self, PyObject *meta) {
    if (PyDict_CheckExact(meta)) {
        PyObject *found = PyDict_GetItemWithError(meta, self->handle_key);
        return found || PyErr_Occurred() ? Py_XNewRef(found) : Py_NewRef(Py_None);
    }
    if (PyObject_HasAttrString(meta, "get")) /* which leaves a defaultdict as it is */
        return PyObject_CallMethod(meta, "get", "O", self->handle_key);
    PyObject *found = PyObject_GetItem(meta, self->handle_key);
    bool is_absent = !found && PyErr_ExceptionMatches(PyExc_KeyError);
    if (!is_absent && (found || !PyErr_ExceptionMatches(PyExc_TypeError)))
        return found;
    PyErr_Clear();
    return is_absent ? Py_NewRef(Py_None) : raise_wrong_type("a node's meta", "a mapping", meta);
}

static PyObject *handle_of_node(const builder_object *self, PyObject *node) {
    if (node == Py_None)
        return raise_status(DHM_ERROR_NULL_NODE, "one of the nodes is None");
    PyObject *meta = PyObject_GetAttr(node, self->meta_name);
    if (!meta && PyErr_ExceptionMatches(PyExc_AttributeError)) {
        PyErr_Clear();
        return raise_wrong_type("a node", "an object with `meta`", node);
    }
    PyObject *handle = meta ? handle_in(self, meta) : NULL;
    Py_XDECREF(meta);
    return handle;
}

static bool read_handle(const builder_object *self, PyObject *item, bool is_node,
                        dhm_handle *handle) {
    PyObject *value = is_node ? handle_of_node(self, item) : Py_NewRef(item);
    int64_t number = DHM_NO_HANDLE;
    bool read =
        value && (value == Py_None || to_integer(value, "a debug handle", 0, DHM_NO_HANDLE - 1,
                                                 DHM_ERROR_ARGUMENT, &number));
    Py_XDECREF(value);
    *handle = (dhm_handle)number;
    return read;
}

typedef struct handle_list {
    dhm_handle *items; /* `few`, or allocated */
    size_t count;
    dhm_handle few[32];
} handle_list;

/* As in ExecuTorch, handles may come in a tuple, but nodes may not. */
static bool read_handles(const builder_object *self, PyObject *given, bool are_nodes,
                         handle_list *list) {
    bool is_list = PyList_Check(given);
    if (!is_list && (are_nodes || !PyTuple_Check(given)))
        return read_handle(self, given, are_nodes, &list->items[list->count++]);
    Py_ssize_t count = is_list ? PyList_Size(given) : PyTuple_Size(given);
    if ((size_t)count > sizeof list->few / sizeof *list->few &&
        !(list->items = calloc((size_t)count, sizeof *list->items))) {
        raise_status(DHM_ERROR_MEMORY, "out of memory");
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = Py_XNewRef(is_list ? PyList_GetItem(given, i) : PyTuple_GetItem(given, i));
        bool read = item && read_handle(self, item, are_nodes, &list->items[list->count++]);
        Py_XDECREF(item);
        if (!read)
            return false;
    }
    return true;
}

static bool read_identifier(PyObject *given, dhm_id *id) {
    if (given == Py_None)
        return true;
    if (PyUnicode_Check(given)) {
        *id = dhm_id_string(to_text(given, "the identifier", DHM_ERROR_ID_INVALID));
        return id->text != NULL;
    }
    if (!PyIndex_Check(given)) {
        raise_wrong_type("the identifier", "an integer or a str", given);
        return false;
    }
    id->kind = DHM_ID_INTEGER;
    return to_integer(given, "an integer identifier", -DHM_ID_MAX, DHM_ID_MAX, DHM_ERROR_ID_INVALID,
                      &id->number);
}

/* ExecuTorch's builder has the first three. The others are keywords only. */
enum { NODES, HANDLES, IDENTIFIER, OP, SOURCE, PARAMETER_COUNT };

static const char *const source_names[] = {"handles", "overhead", "unknown"};

static bool read_remarks(PyObject *const given[PARAMETER_COUNT], dhm_insert *entry) {
    if (given[OP] != Py_None && !(entry->op = to_text(given[OP], "op", DHM_ERROR_ARGUMENT)))
        return false;
    if (given[SOURCE] == Py_None)
        return true;
    for (int source = 0; PyUnicode_Check(given[SOURCE]) && source <= DHM_SOURCE_UNKNOWN; source++)
        if (PyUnicode_CompareWithASCIIString(given[SOURCE], source_names[source]) == 0) {
            entry->source = (dhm_source)source;
            return true;
        }
    raise_status(DHM_ERROR_ARGUMENT, "source takes \"overhead\" or \"unknown\", not %R",
                 given[SOURCE]);
    return false;
}

/* By hand, since PyArg_ParseTupleAndKeywords would cost more than the insert. */
static bool bind_parameters(PyObject *const *values, Py_ssize_t count, PyObject *keywords,
                            PyObject *bound[PARAMETER_COUNT]) {
    static const char *const names[] = {"nodes", "handles", "identifier", "op", "source"};
    if (count > OP) {
        PyErr_SetString(PyExc_TypeError, "insert_delegate_mapping_entry() takes three arguments");
        return false;
    }
    for (Py_ssize_t i = 0; i < PARAMETER_COUNT; i++)
        bound[i] = i < count ? values[i] : Py_None;
    for (Py_ssize_t i = 0; keywords && i < PyTuple_Size(keywords); i++) {
        PyObject *keyword = PyTuple_GetItem(keywords, i);
        Py_ssize_t at = count;
        while (at < PARAMETER_COUNT && PyUnicode_CompareWithASCIIString(keyword, names[at]) != 0)
            at++;
        if (at == PARAMETER_COUNT) {
            PyErr_Format(PyExc_TypeError,
                         "insert_delegate_mapping_entry() got an unknown or repeated argument %R",
                         keyword);
            return false;
        }
        bound[at] = values[count + i];
    }
    return true;
}

static PyObject *insert(builder_object *self, PyObject *const given[PARAMETER_COUNT],
                        handle_list *list) {
    dhm_insert entry = {.size = sizeof entry};
    bool has_nodes = given[NODES] != Py_None;
    bool has_handles = given[HANDLES] != Py_None;
    if (!read_identifier(given[IDENTIFIER], &entry.id) || !read_remarks(given, &entry) ||
        (has_nodes != has_handles &&
         !read_handles(self, given[has_nodes ? NODES : HANDLES], has_nodes, list)))
        return NULL;
    /* Nodes go in as their handles. The library itself refuses both, or neither. */
    dhm_node *no_node = NULL;
    entry.nodes = has_nodes && has_handles ? &no_node : NULL;
    entry.handles = has_nodes || has_handles ? list->items : NULL;
    entry.handle_count = list->count;
    dhm_id id;
    dhm_error error;
    if (dhm_builder_insert(self->builder, &entry, &id, &error) != DHM_OK)
        return raise_error(&error);
    return self->generates ? PyLong_FromLongLong(id.number) : Py_NewRef(given[IDENTIFIER]);
}

static PyObject *builder_insert(builder_object *self, PyObject *const *values, Py_ssize_t count,
                                PyObject *keywords) {
    PyObject *given[PARAMETER_COUNT];
    if (!bind_parameters(values, count, keywords, given))
        return NULL;
    handle_list list = {.items = list.few};
    PyObject *identifier = insert(self, given, &list);
    if (list.items != list.few)
        free(list.items);
    return identifier;
}

static bool add_entry(const builder_object *self, size_t position, size_t count,
                      PyObject *mapping) {
    /* Making a tuple can start the collector, and so any finaliser: look the entry up after it. */
    PyObject *handles = PyTuple_New((Py_ssize_t)count);
    dhm_entry entry;
    bool added = handles != NULL;
    if (added && (!dhm_entries_at(dhm_builder_entries(self->builder), position, &entry) ||
                  entry.handle_count != count)) {
        PyErr_SetString(PyExc_RuntimeError, "the builder was reset while it was being read");
        added = false;
    }
    for (size_t i = 0; added && i < count; i++) {
        PyObject *handle = PyLong_FromUnsignedLong(entry.handles[i]);
        added = handle && PyTuple_SetItem(handles, (Py_ssize_t)i, handle) == 0;
    }
    PyObject *key = !added                           ? NULL
                    : entry.id.kind == DHM_ID_STRING ? PyUnicode_FromString(entry.id.text)
                                                     : PyLong_FromLongLong(entry.id.number);
    added = key && PyDict_SetItem(mapping, key, handles) == 0;
    Py_XDECREF(key);
    Py_XDECREF(handles);
    return added;
}

static PyObject *map_entries(builder_object *self, bool every) {
    PyObject *mapping = PyDict_New();
    dhm_entry entry;
    for (size_t i = 0; mapping && dhm_entries_at(dhm_builder_entries(self->builder), i, &entry);
         i++) {
        /* ExecuTorch's map cannot say that a source is unknown, and an empty entry is overhead. */
        bool is_unknown =
            dhm_entries_source(dhm_builder_entries(self->builder), i) == DHM_SOURCE_UNKNOWN;
        if ((every || !is_unknown) && !add_entry(self, i, entry.handle_count, mapping))
            Py_CLEAR(mapping);
    }
    return mapping;
}

static PyObject *builder_mapping(builder_object *self, PyObject *unused) {
    (void)unused;
    return map_entries(self, false);
}

static PyObject *builder_whole_mapping(builder_object *self, PyObject *unused) {
    (void)unused;
    return map_entries(self, true);
}

static PyObject *builder_remark(builder_object *self, PyObject *given) {
    int64_t position;
    if (!to_integer(given, "the position", 0, INT32_MAX, DHM_ERROR_ARGUMENT, &position))
        return NULL;
    const dhm_entries *entries = dhm_builder_entries(self->builder);
    const char *source = source_names[dhm_entries_source(entries, (size_t)position)];
    const char *op = dhm_entries_op(entries, (size_t)position);
    return Py_BuildValue("Ns", op ? PyUnicode_FromString(op) : Py_NewRef(Py_None), source);
}

static PyObject *builder_generates(builder_object *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(self->generates);
}

PyObject *new_builder_type(void) {
    static PyMethodDef methods[] = {
        {"insert_delegate_mapping_entry", AS_METHOD(builder_insert), METH_FASTCALL | METH_KEYWORDS,
         "insert_delegate_mapping_entry($self, /, nodes=None, handles=None, identifier=None, *, op=None, source=None)\n--\n\n"
         "Maps an identifier to the debug handles of `nodes`, or to `handles`, and returns it.\n\n"
         "`nodes` is a node or a list, and `handles` a handle, a list or a tuple. Handles that are\n"
         "None or absent are skipped. `identifier` is an int or a str, unless the builder generates\n"
         "it. `op` is what the entry runs, which `check` holds against its handles. A `source` of\n"
         "\"overhead\" or \"unknown\" takes the place of both nodes and handles. A failed insert\n"
         "changes nothing."},
        {"get_delegate_mapping", AS_METHOD(builder_mapping), METH_NOARGS,
         "get_delegate_mapping($self, /)\n--\n\n"
         "A new dict from each identifier, in order of insertion, to its sorted handles."},
        {"_whole_mapping", AS_METHOD(builder_whole_mapping), METH_NOARGS, NULL},
        {"_remark", AS_METHOD(builder_remark), METH_O, NULL},
        {0},
    };
    static PyGetSetDef properties[] = {
        {.name = "_generated_identifiers", .get = (getter)(void (*)(void))builder_generates},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_new, AS_SLOT(builder_new)},
        {Py_tp_init, AS_SLOT(builder_init)},
        {Py_tp_dealloc, AS_SLOT(builder_dealloc)},
        {Py_tp_methods, methods},
        {Py_tp_getset, properties},
        {0},
    };
    PyType_Spec spec = {.name = "dhmap._native.Builder",
                        .basicsize = sizeof(builder_object),
                        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                        .slots = slots};
    return PyType_FromSpec(&spec);
}
