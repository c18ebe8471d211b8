#include "runtimes/litert/modules.h"

#include "codec/scope.h"
#include "runtimes/litert/rows.h"

/* What the last step of a path holds where it is the layer that an operator with weights runs. */
static const struct {
    const char *op, *torch_class, *tensorflow_op;
} layers[] = {{"CONV_2D", ".conv.Conv", "conv"},
              {"CONV_2D", ".conv.Conv", "Conv2D"},
              {"DEPTHWISE_CONV_2D", ".conv.Conv", "depthwise"},
              {"TRANSPOSE_CONV", ".conv.Conv", "conv"},
              {"FULLY_CONNECTED", ".linear.Linear", "MatMul"}};

static dhi_str after_last(dhi_str text, const char *mark) {
    size_t at = dhi_str_find_last(text, mark);
    return at == DHI_NOWHERE ? text : dhi_str_from(text, at + 1);
}

/* "Class_attribute" of the step "package.Class_attribute", less the underscores of a private class.
 * Empty for any other step. */
static dhi_str class_and_attribute(dhi_str step) {
    dhi_str rest = after_last(step, ".");
    if (rest.size == step.size)
        return (dhi_str){0};
    while (dhi_str_starts(rest, "_"))
        rest = dhi_str_from(rest, 1);
    return rest.size && rest.data[0] >= 'A' && rest.data[0] <= 'Z' ? rest : (dhi_str){0};
}

static bool is_torch_path(dhi_str path) {
    return class_and_attribute(dhi_str_first(path, dhi_str_find(path, "/"))).size > 0;
}

bool dhi_litert_has_torch_paths(dhi_str tensor) {
    bool found = false;
    if (dhi_str_find(tensor, ";") != DHI_NOWHERE)
        for (dhi_str path; !found && dhi_litert_next_source(&tensor, &path);)
            found = is_torch_path(path);
    return found;
}

/* The first step is the model itself, and has no attribute. */
static const char *module_of_torch_path(dhi_arena *arena, dhi_str path) {
    char *module = dhi_arena_alloc(arena, path.size + 1, 1);
    size_t size = 0;
    dhi_str step;
    dhi_str_split(&path, '/', &step);
    while (module && dhi_str_split(&path, '/', &step)) {
        dhi_str named = class_and_attribute(step);
        named = named.size ? named : after_last(step, ".");
        dhi_str attribute = dhi_str_from(dhi_str_from(named, dhi_str_find(named, "_")), 1);
        if (!attribute.size)
            break;
        if (size)
            module[size++] = '.';
        memcpy(module + size, attribute.data, attribute.size);
        size += attribute.size;
    }
    return module ? dhi_arena_text(arena, (dhi_str){module, size}) : NULL;
}

static bool is_own_layer(dhi_str path, const char *op, bool is_torch) {
    dhi_str step = after_last(path, "/");
    for (size_t i = 0; i < DHI_COUNT(layers); i++)
        if (dhi_same(op, layers[i].op) &&
            (is_torch ? dhi_str_find(step, layers[i].torch_class) != DHI_NOWHERE
                      : dhi_str_starts(step, layers[i].tensorflow_op)))
            return true;
    return false;
}

/* Cuts `*shared`, if there is one yet, to the module that also holds `module`. */
static void narrow(dhi_str *shared, const char *module) {
    *shared = shared->data ? dhi_common_module(*shared, dhi_str_of(module)) : dhi_str_of(module);
}

const char *dhi_litert_module(dhi_arena *arena, dhi_str tensor, const char *op) {
    bool is_torch = dhi_litert_has_torch_paths(tensor);
    dhi_str of_all = {0};
    dhi_str of_own = {0};
    for (dhi_str path; dhi_litert_next_source(&tensor, &path);) {
        if (is_torch ? !is_torch_path(path) : dhi_str_find(path, "/") == DHI_NOWHERE)
            continue;
        const char *module =
            is_torch ? module_of_torch_path(arena, path) : dhi_module_of_path(arena, path);
        if (!module)
            return NULL;
        narrow(&of_all, module);
        if (is_own_layer(path, op, is_torch))
            narrow(&of_own, module);
    }
    return dhi_arena_text(arena, of_own.data ? of_own : of_all.data ? of_all : dhi_str_of(""));
}
