#include "runtimes/executorch/vulkan/shader.h"

#include "base/number.h"

/* What follows the key, which lies at `at`. */
static dhi_str after(dhi_str text, size_t at, const char *key) {
    return at == DHI_NOWHERE ? (dhi_str){0} : dhi_str_trim(dhi_str_from(text, at + strlen(key)));
}

static dhi_str after_first(dhi_str text, const char *key) {
    return after(text, dhi_str_find(text, key), key);
}

/* A string argument could hold any key, so the keys after the arguments are sought from the end. */
static dhi_str after_last(dhi_str text, const char *key) {
    return after(text, dhi_str_find_last(text, key), key);
}

static dhi_str leading_digits(dhi_str text) {
    size_t digits = 0;
    while (digits < text.size && dhi_is_digit(text.data[digits]))
        digits++;
    return digits ? dhi_str_first(text, digits) : (dhi_str){0};
}

static dhi_str leading_string(dhi_str text) {
    return dhi_str_strip_prefix(&text, "\"") ? dhi_str_first(text, dhi_str_find(text, "\""))
                                             : (dhi_str){0};
}

/* The last argument is the result: a tensor, or a list of the ids of several. */
static void read_result(dhi_str name, dhi_shader *shader) {
    dhi_str last = after_last(name, "\"value_ref\":");
    last = dhi_str_first(last, dhi_str_find(last, "}"));
    dhi_str items = after_first(last, "\"values\": [");
    dhi_str sizes = after_first(last, "\"sizes\":");
    size_t end = dhi_str_find(sizes, "]");
    if (!dhi_parse_integer(leading_digits(items.data ? items : last), &shader->result))
        shader->result = -1;
    shader->sizes = end == DHI_NOWHERE ? (dhi_str){0} : dhi_str_first(sizes, end + 1);
}

dhi_shader dhi_read_shader(const char *event_name) {
    dhi_str name = dhi_str_of(event_name);
    dhi_shader shader = {.kernel = leading_string(after_last(name, "\"kernel_name\":")),
                         .op = leading_string(after_first(name, "\"operator\": {\"name\":")),
                         .node_id = leading_digits(after_first(name, "\"delegate_node_id\":"))};
    read_result(name, &shader);
    if (!shader.kernel.data) {
        dhi_str_strip_prefix(&name, "{");
        shader.kernel = dhi_str_first(name, dhi_str_find(name, ","));
    }
    shader.is_staging = dhi_str_starts(shader.kernel, "nchw_to_") ||
                        dhi_str_find(shader.kernel, "_to_nchw") != DHI_NOWHERE;
    return shader;
}
