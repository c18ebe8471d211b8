#include "trace/chrome/record.h"

static dhi_chrome_field field_named(dhi_str key) {
    static const dhi_str keys[] = {{"ph", 2},  {"name", 4}, {"cat", 3}, {"pid", 3},
                                   {"tid", 3}, {"ts", 2},   {"dur", 3}, {"args", 4}};
    for (dhi_chrome_field field = DHI_CHROME_PHASE; field < DHI_CHROME_FIELDS; field++) {
        size_t same = 0;
        while (key.size == keys[field].size && same < key.size &&
               (key.data[same] | 0x20) == keys[field].data[same])
            same++;
        if (same == keys[field].size)
            return field;
    }
    return DHI_CHROME_FIELDS;
}

static dhi_str read_since(dhi_cursor *cursor, size_t from) {
    return dhi_cursor_bytes(cursor, from, cursor->at - from);
}

/* `*field` is DHI_CHROME_FIELDS for a key of no interest. */
static bool next_field(dhi_json *json, dhi_chrome_layout *layout, size_t position,
                       dhi_chrome_field *field) {
    bool is_remembered = position < DHI_COUNT(layout->keys);
    if (is_remembered && dhi_json_same_key(json, layout->keys[position].text)) {
        *field = layout->keys[position].field;
        return true;
    }
    size_t from = json->cursor.at;
    size_t repairs = json->repairs;
    dhi_str key;
    if (!dhi_json_key(json, &key))
        return false;
    *field = field_named(key);
    if (is_remembered && repairs == json->repairs) {
        layout->keys[position].text = read_since(&json->cursor, from);
        layout->keys[position].field = *field;
    }
    return true;
}

static dhi_str take_unparsed(dhi_json *json) {
    size_t from = json->cursor.at;
    dhi_json_skip(json);
    return read_since(&json->cursor, from);
}

bool dhi_chrome_read_record(dhi_json *json, dhi_chrome_layout *layout, dhi_chrome_record *record) {
    *record = (dhi_chrome_record){.at = json->cursor.at};
    if (!dhi_json_object(json))
        return json->cursor.status == DHM_OK;
    dhi_chrome_field field;
    for (size_t position = 0; next_field(json, layout, position, &field); position++) {
        if (field == DHI_CHROME_FIELDS) {
            dhi_json_skip(json);
            continue;
        }
        dhi_str value = field == DHI_CHROME_ARGUMENTS ? take_unparsed(json) : dhi_json_scalar(json);
        if (record->fields[field].data &&
            (!value.data || !dhi_str_equal(record->fields[field], value)))
            record->conflicts = true;
        record->fields[field] = value;
    }
    return json->cursor.status == DHM_OK;
}

static dhi_json open_arguments(dhi_cursor *outer, const dhi_chrome_record *record) {
    dhi_str text = record->fields[DHI_CHROME_ARGUMENTS];
    return dhi_json_lenient(dhi_cursor_slice(outer, dhi_cursor_place(outer, text), text.size));
}

dhi_str dhi_chrome_argument(dhi_json *json, const dhi_chrome_record *record, const char *name,
                            bool *is_string) {
    dhi_str value = {0};
    if (!record->fields[DHI_CHROME_ARGUMENTS].size)
        return value;
    dhi_json inner = open_arguments(&json->cursor, record);
    inner.decoded = json->decoded;
    if (dhi_json_peek(&inner) == DHI_JSON_OBJECT && dhi_json_object(&inner))
        for (dhi_str key; dhi_json_key(&inner, &key);) {
            dhi_json_type type = dhi_json_peek(&inner);
            if (!dhi_str_is(key, name) || (type != DHI_JSON_STRING && type != DHI_JSON_WORD)) {
                dhi_json_skip(&inner);
                continue;
            }
            value = dhi_json_scalar(&inner);
            if (is_string)
                *is_string = type == DHI_JSON_STRING;
        }
    json->decoded = inner.decoded;
    dhi_cursor_check(&json->cursor, inner.cursor.status);
    return value;
}

dhi_json dhi_chrome_seek_argument(dhi_json *json, const dhi_chrome_record *record,
                                  const char *name) {
    dhi_json inner = open_arguments(&json->cursor, record);
    inner.cursor.error = NULL;
    bool entered = dhi_json_object(&inner);
    for (dhi_str key; entered && dhi_json_key(&inner, &key) && !dhi_str_is(key, name);)
        dhi_json_skip(&inner);
    return inner;
}
