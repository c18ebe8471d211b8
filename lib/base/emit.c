#include "base/emit.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>

dhi_emit dhi_emit_start(void) {
    cJSON *root = cJSON_CreateObject();
    return (dhi_emit){root, !root};
}

static cJSON *attach(dhi_emit *emit, cJSON *parent, const char *key, cJSON *item) {
    if (parent && item &&
        (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item)))
        return item;
    cJSON_Delete(item);
    emit->failed = true;
    return NULL;
}

cJSON *dhi_emit_object(dhi_emit *emit, cJSON *parent, const char *key) {
    return attach(emit, parent, key, cJSON_CreateObject());
}

cJSON *dhi_emit_array(dhi_emit *emit, cJSON *parent, const char *key) {
    return attach(emit, parent, key, cJSON_CreateArray());
}

void dhi_emit_null(dhi_emit *emit, cJSON *parent, const char *key) {
    attach(emit, parent, key, cJSON_CreateNull());
}

void dhi_emit_bool(dhi_emit *emit, cJSON *parent, const char *key, bool value) {
    attach(emit, parent, key, cJSON_CreateBool(value));
}

void dhi_emit_string(dhi_emit *emit, cJSON *parent, const char *key, const char *text) {
    attach(emit, parent, key, text ? cJSON_CreateStringReference(text) : cJSON_CreateNull());
}

void dhi_emit_copy(dhi_emit *emit, cJSON *parent, const char *key, const char *text) {
    attach(emit, parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void dhi_emit_int(dhi_emit *emit, cJSON *parent, const char *key, int64_t value) {
    char text[DHI_NUMBER_SIZE];
    (void)snprintf(text, sizeof text, "%" PRId64, value);
    attach(emit, parent, key, cJSON_CreateRaw(text));
}

void dhi_emit_uint(dhi_emit *emit, cJSON *parent, const char *key, uint64_t value) {
    char text[DHI_NUMBER_SIZE];
    (void)snprintf(text, sizeof text, "%" PRIu64, value);
    attach(emit, parent, key, cJSON_CreateRaw(text));
}

void dhi_emit_real(dhi_emit *emit, cJSON *parent, const char *key, double value) {
    char text[DHI_NUMBER_SIZE];
    attach(emit, parent, key,
           isfinite(value) ? cJSON_CreateRaw(dhi_format_real(value, text)) : cJSON_CreateNull());
}

/* The list is one item: an item for each number would take over ten times the memory. */
void dhi_emit_numbers(dhi_emit *emit, cJSON *parent, const char *key, const uint32_t *values,
                      size_t count) {
    dhm_output *text = NULL;
    cJSON *list = NULL;
    if (dhm_output_to_memory(&text, NULL) == DHM_OK) {
        dhi_puts(text, "[");
        for (size_t i = 0; i < count; i++)
            dhi_printf(text, "%s%" PRIu32, i ? ", " : "", values[i]);
        dhi_puts(text, "]");
        if (dhi_output_status(text, NULL) == DHM_OK)
            list = cJSON_CreateRaw(dhm_output_bytes(text, NULL));
    }
    dhm_output_free(text);
    attach(emit, parent, key, list);
}

void dhi_emit_strings(dhi_emit *emit, cJSON *parent, const char *key, const char *const *values,
                      size_t count) {
    cJSON *array = dhi_emit_array(emit, parent, key);
    for (size_t i = 0; i < count; i++)
        dhi_emit_string(emit, array, NULL, values[i]);
}

static bool is_plain(char c) {
    return c >= 0x20 && c < 0x7f && c != '"' && c != '\\' && c != '<';
}

static void quote_special(dhm_output *output, dhi_str *rest) {
    uint32_t code = 0xfffd;
    size_t length = dhi_utf8_decode(*rest, &code);
    char spelling[DHI_ESCAPE_SIZE];
    dhi_str shown = dhi_escape_next(rest, spelling);
    if (code == '"' || code == '\\')
        dhi_printf(output, "\\%c", (int)code);
    else if (length > 1 && shown.data != spelling)
        dhm_output_write(output, shown.data, shown.size);
    else
        dhi_printf(output, "\\u%04" PRIx32, code);
}

void dhi_json_quote(dhm_output *output, const char *text) {
    dhi_puts(output, "\"");
    for (dhi_str rest = dhi_str_of(text); rest.size;) {
        size_t plain = 0;
        while (plain < rest.size && is_plain(rest.data[plain]))
            plain++;
        dhm_output_write(output, rest.data, plain);
        rest = dhi_str_from(rest, plain);
        if (rest.size)
            quote_special(output, &rest);
    }
    dhi_puts(output, "\"");
}

static bool is_object_list(const cJSON *item) {
    return cJSON_IsArray(item) && cJSON_IsObject(item->child);
}

static void print_value(const cJSON *item, int depth, int levels, dhm_output *output);

static void print_children(const cJSON *parent, int depth, int levels, dhm_output *output) {
    bool is_object = cJSON_IsObject(parent);
    bool spread = depth < levels && (depth == 0 || is_object_list(parent));
    dhi_puts(output, is_object ? "{" : "[");
    for (const cJSON *item = parent->child; item; item = item->next) {
        if (spread ||
            (is_object && depth < levels && is_object_list(item) && item != parent->child))
            dhi_printf(output, "%s\n%*s", item == parent->child ? "" : ",", depth + 1, "");
        else if (item != parent->child)
            dhi_puts(output, ", ");
        if (is_object) {
            dhi_json_quote(output, item->string);
            dhi_puts(output, ": ");
        }
        print_value(item, depth + 1, levels, output);
    }
    dhi_puts(output, is_object ? "}" : "]");
}

/* Not cJSON_Print, which has no such layout and lets C1 controls through. */
static void print_value(const cJSON *item, int depth, int levels, dhm_output *output) {
    if (cJSON_IsObject(item) || cJSON_IsArray(item))
        print_children(item, depth, levels, output);
    else if (cJSON_IsString(item))
        dhi_json_quote(output, item->valuestring);
    else if (cJSON_IsRaw(item))
        dhi_puts(output, item->valuestring);
    else
        dhi_puts(output, cJSON_IsNull(item) ? "null" : cJSON_IsTrue(item) ? "true" : "false");
}

dhm_status dhi_emit_finish(dhi_emit *emit, int levels, dhm_output *output, dhm_error *error) {
    if (emit->failed) {
        dhi_output_no_memory(output);
    } else {
        print_value(emit->root, 0, levels, output);
        dhi_puts(output, "\n");
    }
    cJSON_Delete(emit->root);
    emit->root = NULL;
    return dhi_output_status(output, error);
}
