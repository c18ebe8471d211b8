#include "runtimes/onnxruntime/node_names.h"

bool dhi_onnx_strip_counter(dhi_str *name, const char *marker) {
    dhi_str stem = *name;
    while (stem.size && dhi_is_digit(stem.data[stem.size - 1]))
        stem.size--;
    if (stem.size == name->size || !dhi_str_strip_suffix(&stem, marker))
        return false;
    *name = stem;
    return true;
}

/* The name of one of ONNX Runtime's passes, as in "/MatMulAddFusion" or "/QuickGeluFusion/". */
static bool strip_pass(dhi_str *name) {
    dhi_str stem = *name;
    dhi_str_strip_suffix(&stem, "/");
    if (!dhi_str_strip_suffix(&stem, "Fusion"))
        return false;
    while (stem.size && stem.data[stem.size - 1] != '/')
        stem.size--;
    if (!dhi_str_strip_suffix(&stem, "/"))
        return false;
    *name = stem;
    return true;
}

bool dhi_onnx_undecorate(dhi_str *name) {
    return dhi_onnx_strip_counter(name, "_token_") || dhi_str_strip_prefix(name, "fused ") ||
           strip_pass(name) || dhi_str_strip_suffix(name, "_new_reshape") ||
           dhi_str_strip_suffix(name, "_FusedMatMulAndScale") ||
           dhi_str_strip_suffix(name, "_transformed");
}

bool dhi_onnx_strip_blocked(dhi_str *name) {
    return dhi_str_strip_suffix(name, "_nchwc");
}

/* Splits off what follows the last slash. False where there is no slash. */
static bool take_last_segment(dhi_str *path, dhi_str *segment) {
    size_t slash = dhi_str_find_last(*path, "/");
    if (slash == DHI_NOWHERE)
        return false;
    *segment = dhi_str_from(*path, slash + 1);
    *path = dhi_str_first(*path, slash);
    return true;
}

static bool extends(dhi_str text, dhi_str start, char separator) {
    return text.size > start.size && text.data[start.size] == separator &&
           dhi_str_equal(dhi_str_first(text, start.size), start);
}

/* PyTorch spells a container's child with the container's name again: "/layer1/layer1.0/conv". */
const char *dhi_onnx_module_of_path(dhi_arena *arena, dhi_str path) {
    char *dotted = dhi_arena_alloc(arena, path.size + 1, 1);
    if (!dotted)
        return NULL;
    size_t used = 0;
    dhi_str previous = {0};
    for (dhi_str scope; dhi_str_split(&path, '/', &scope); previous = scope) {
        dhi_str own = previous.size && extends(scope, previous, '.')
                          ? dhi_str_from(scope, previous.size + 1)
                          : scope;
        if (!own.size)
            continue;
        if (used)
            dotted[used++] = '.';
        memcpy(dotted + used, own.data, own.size);
        used += own.size;
    }
    return dhi_arena_text(arena, (dhi_str){dotted, used});
}

dhi_str dhi_onnx_path_of_name(dhi_str name, dhi_str op) {
    /* TensorFlow's converters join the names of fused nodes with semicolons. */
    dhi_str path = dhi_str_first(name, dhi_str_find(name, ";"));
    for (int i = 0; i < DHI_ONNX_MOST_AFFIXES && dhi_onnx_undecorate(&path); i++)
        continue;
    bool names_tensor = dhi_onnx_strip_blocked(&path);
    dhi_str last;
    if (!take_last_segment(&path, &last))
        return (dhi_str){0};
    /* The tensor may be that of an activation which was fused in, from the module next door. */
    if (names_tensor && !extends(last, op, '_') && !take_last_segment(&path, &last))
        path.size = 0;
    return path;
}

dhi_str dhi_onnx_module_in_scopes(dhi_str scopes) {
    size_t end = dhi_str_find_last(scopes, "', '"); /* the last scope is the node itself */
    dhi_str outer = dhi_str_first(scopes, end);
    size_t quote = dhi_str_find_last(outer, "'");
    if (end == DHI_NOWHERE || quote == DHI_NOWHERE)
        return (dhi_str){0};
    return dhi_str_from(outer, quote + 1);
}
