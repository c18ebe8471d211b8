#include "map/sidecar_fields.h"

#include <stdio.h>

bool dhi_fields_check(dhi_fields *fields, const cJSON *item, dhm_status status) {
    dhm_error *error = fields->document.error;
    if (status == DHM_OK || fields->status != DHM_OK)
        return fields->status == DHM_OK;
    bool keeps = status == DHM_ERROR_MEMORY || status == DHM_ERROR_LIMIT;
    fields->status = keeps ? status : DHM_ERROR_MALFORMED;
    if (error)
        dhi_document_error(&fields->document, item, false, fields->status, "%s", error->message);
    return false;
}

void *dhi_fields_allocated(dhi_fields *fields, void *memory) {
    if (!memory && fields->status == DHM_OK)
        fields->status = dhi_no_memory(fields->document.error);
    return memory;
}

static bool is_known(const char *key, const char *known) {
    char padded[32];
    int length = snprintf(padded, sizeof padded, " %s ", key);
    return length > 0 && (size_t)length < sizeof padded && !strchr(key, ' ') &&
           strstr(known, padded);
}

static void warn_of_key(dhi_fields *fields, const cJSON *item, const char *what) {
    bool added = false;
    dhi_fields_allocated(
        fields, dhi_table_put(&fields->warned, item->string, strlen(item->string), &added));
    if (added && fields->status == DHM_OK)
        fields->status = dhi_map_warn(fields->map, fields->document.error,
                                      "%s: the unknown key `%.200s` of %s is ignored",
                                      fields->document.input->name, item->string, what);
}

bool dhi_fields_object(dhi_fields *fields, const cJSON *item, const char *what, const char *known) {
    if (!cJSON_IsObject(item)) {
        dhi_fields_fail(fields, item, "%s must be a mapping of keys to values", what);
        return false;
    }
    DHI_EACH(fields, field, item->child) {
        if (!is_known(field->string, known))
            warn_of_key(fields, field, what);
        else if (cJSON_GetObjectItemCaseSensitive(item, field->string) != field)
            fields->status = dhi_document_fail_key(
                &fields->document, field, "%s has the key `%s` twice", what, field->string);
    }
    return fields->status == DHM_OK;
}

const cJSON *dhi_fields_get(const dhi_fields *fields, const cJSON *object, const char *key) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return fields->status != DHM_OK || cJSON_IsNull(item) ? NULL : item;
}

const cJSON *dhi_fields_list(dhi_fields *fields, const cJSON *object, const char *key) {
    const cJSON *item = dhi_fields_get(fields, object, key);
    if (item && !cJSON_IsArray(item))
        dhi_fields_fail(fields, item, "`%s` must be a list", key);
    return item && cJSON_IsArray(item) ? item->child : NULL;
}

void *dhi_fields_room(dhi_fields *fields, const cJSON *first, size_t item_size) {
    size_t count = 0;
    for (; first; first = first->next)
        count++;
    return dhi_fields_allocated(fields, dhi_arena_alloc(&fields->scratch, count, item_size));
}

static const char *as_text(dhi_fields *fields, const cJSON *item, const char *key) {
    if (item && !cJSON_IsString(item))
        dhi_fields_fail(fields, item, "`%s` must hold text; put it in quotes", key);
    return item && cJSON_IsString(item) ? item->valuestring : NULL;
}

const char *dhi_fields_text(dhi_fields *fields, const cJSON *object, const char *key) {
    return as_text(fields, dhi_fields_get(fields, object, key), key);
}

const char *dhi_fields_required_text(dhi_fields *fields, const cJSON *object, const char *key,
                                     const char *what) {
    const char *text = dhi_fields_text(fields, object, key);
    if (!text)
        dhi_fields_fail(fields, object, "%s needs a `%s`", what, key);
    return text;
}

const char *const *dhi_fields_texts(dhi_fields *fields, const cJSON *object, const char *key,
                                    size_t *count) {
    const cJSON *first = dhi_fields_list(fields, object, key);
    const char **texts = dhi_fields_room(fields, first, sizeof *texts);
    *count = 0;
    DHI_EACH(fields, item, texts ? first : NULL) {
        texts[(*count)++] = as_text(fields, item, key);
    }
    return texts;
}

static uint32_t as_number(dhi_fields *fields, const cJSON *item, const char *key) {
    int64_t value;
    if (dhi_document_integer(&fields->document, item, &value) && value >= 0 && value <= UINT32_MAX)
        return (uint32_t)value;
    dhi_fields_fail(fields, item, "`%s` must hold a whole number from 0 to 4294967295", key);
    return 0;
}

uint32_t dhi_fields_number(dhi_fields *fields, const cJSON *object, const char *key,
                           uint32_t fallback) {
    const cJSON *item = dhi_fields_get(fields, object, key);
    return item ? as_number(fields, item, key) : fallback;
}

const uint32_t *dhi_fields_numbers(dhi_fields *fields, const cJSON *object, const char *key,
                                   size_t *count) {
    const cJSON *first = dhi_fields_list(fields, object, key);
    uint32_t *numbers = dhi_fields_room(fields, first, sizeof *numbers);
    *count = 0;
    DHI_EACH(fields, item, numbers ? first : NULL) {
        if (!cJSON_IsNull(item))
            numbers[(*count)++] = as_number(fields, item, key);
    }
    return numbers;
}

int dhi_fields_choice(dhi_fields *fields, const cJSON *object, const char *key,
                      const char *const *names, int fallback) {
    const char *word = dhi_fields_text(fields, object, key);
    char choices[96] = "";
    for (int i = 0; word && names[i]; i++) {
        if (dhi_same(word, names[i]))
            return i;
        dhi_append(choices, sizeof choices, ", ", "%s", names[i]);
    }
    if (word)
        dhi_fields_fail(fields, dhi_fields_get(fields, object, key), "`%s` must be one of: %s", key,
                        choices);
    return fallback;
}
