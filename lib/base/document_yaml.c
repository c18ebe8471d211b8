/* Builds a dhi_document from libyaml's events, which lets depth and aliases be capped at once. */
#include "base/bounds.h"
#include "base/document.h"
#include "base/table.h"

#include <limits.h>
#include <yaml.h>

typedef struct loader {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    dhi_document *document;
    dhi_table anchors; /* name -> its finished value */
    cJSON *retired;    /* keys and merge sources, which anchors may still name */
    size_t alias_values, alias_bytes;
} loader;

static dhm_status fail_at(loader *load, yaml_mark_t place, dhm_status status, const char *cause) {
    dhm_error *error = load->document->error;
    dhi_error_set(error, status, "%s", cause);
    if (error) {
        error->line = (uint32_t)place.line + 1;
        error->column = (uint32_t)place.column + 1;
    }
    dhi_error_in(error, status, load->document->input->name);
    return status;
}

static dhm_status fail(loader *load, dhm_status status, const char *cause) {
    return fail_at(load, load->event.start_mark, status, cause);
}

/* Text pasted from a page breaks in ways that libyaml's words do not name. */
static const char *pasting_hint(dhi_str text) {
    if (dhi_str_starts(dhi_str_trim(text), "```"))
        return "; remove the Markdown fence around it";
    if (dhi_str_find(text, "\xc2\xa0") != DHI_NOWHERE)
        return "; the file holds a no-break space (U+00A0), which YAML does not count as a space";
    return "";
}

static dhm_status advance(loader *load) {
    yaml_event_delete(&load->event);
    if (yaml_parser_parse(&load->parser, &load->event))
        return DHM_OK;
    if (load->parser.error == YAML_MEMORY_ERROR || !load->parser.problem)
        return dhi_no_memory(load->document->error);
    char cause[256];
    (void)snprintf(cause, sizeof cause, "not valid YAML: %s%s", load->parser.problem,
                   pasting_hint(dhi_input_text(load->document->input)));
    return fail_at(load, load->parser.problem_mark, DHM_ERROR_MALFORMED, cause);
}

static dhi_mark *mark_of(loader *load, const cJSON *item) {
    return &load->document->marks.items[item->valueint];
}

/* Gives `item` a mark and adds it to `parent`, which owns it from then on. */
static dhm_status adopt(loader *load, cJSON *parent, const char *key, cJSON *item, dhi_mark mark) {
    dhi_document *document = load->document;
    if (!item || document->marks.count >= INT_MAX || !dhi_vec_push(&document->marks, mark) ||
        !(key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))) {
        cJSON_Delete(item);
        return dhi_error_in(document->error, dhi_no_memory(document->error), document->input->name);
    }
    item->valueint = (int)document->marks.count - 1;
    return DHM_OK;
}

static cJSON *last_child(const cJSON *parent) {
    return parent->child->prev;
}

static dhm_status check_depth(loader *load, int depth) {
    if (depth <= DHI_MAX_NESTING)
        return DHM_OK;
    char cause[64];
    (void)snprintf(cause, sizeof cause, "nested deeper than the limit of %d levels",
                   DHI_MAX_NESTING);
    return fail(load, DHM_ERROR_LIMIT, cause);
}

static dhm_status copy_value(loader *load, cJSON *parent, const char *key, const cJSON *source,
                             int depth) {
    DHI_TRY(check_depth(load, depth));
    load->alias_bytes += dhi_str_of(source->valuestring).size + dhi_str_of(key).size;
    if (++load->alias_values > DHI_MAX_ALIAS_VALUES || load->alias_bytes > DHI_MAX_ALIAS_BYTES) {
        char cause[96];
        (void)snprintf(cause, sizeof cause, "aliases expand past the limit of %d values or %zu MiB",
                       DHI_MAX_ALIAS_VALUES, DHI_MAX_ALIAS_BYTES >> 20);
        return fail(load, DHM_ERROR_LIMIT, cause);
    }
    cJSON *copy = cJSON_IsObject(source)   ? cJSON_CreateObject()
                  : cJSON_IsArray(source)  ? cJSON_CreateArray()
                  : cJSON_IsString(source) ? cJSON_CreateString(source->valuestring)
                                           : cJSON_CreateNull();
    DHI_TRY(adopt(load, parent, key, copy, *mark_of(load, source)));
    for (const cJSON *child = source->child; child; child = child->next)
        DHI_TRY(copy_value(load, copy, child->string, child, depth + 1));
    return DHM_OK;
}

static dhm_status load_alias(loader *load, cJSON *parent, const char *key, int depth) {
    const char *name = (const char *)load->event.data.alias.anchor;
    const dhi_slot *slot = dhi_table_find(&load->anchors, name, strlen(name));
    if (!slot || !slot->pointer)
        return fail(load, DHM_ERROR_MALFORMED, "an alias names no finished anchor");
    return copy_value(load, parent, key, slot->pointer, depth);
}

static dhm_status load_scalar(loader *load, cJSON *parent, const char *key, dhi_mark mark) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
    const char *text = (const char *)load->event.data.scalar.value;
    if (strlen(text) != load->event.data.scalar.length)
        return fail(load, DHM_ERROR_MALFORMED, "a string holds a NUL character");
    const char *tag = (const char *)load->event.data.scalar.tag;
    mark.unquoted = tag ? !dhi_same(tag, YAML_STR_TAG) && !dhi_same(tag, "!")
                        : load->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool is_null = mark.unquoted && dhi_str_among(dhi_str_of(text), nulls, DHI_COUNT(nulls));
    return adopt(load, parent, key, is_null ? cJSON_CreateNull() : cJSON_CreateString(text), mark);
}

static dhm_status load_value(loader *load, cJSON *parent, const char *key, int depth);

static dhm_status load_sequence(loader *load, cJSON *sequence, int depth) {
    for (;;) {
        DHI_TRY(advance(load));
        if (load->event.type == YAML_SEQUENCE_END_EVENT)
            return DHM_OK;
        DHI_TRY(load_value(load, sequence, NULL, depth + 1));
    }
}

/* Copies the keys of `source` that `present` lacks. */
static dhm_status merge_from(loader *load, cJSON *mapping, const cJSON *source, dhi_table *present,
                             int depth) {
    if (!cJSON_IsObject(source))
        return dhi_document_fail(load->document, source, "`<<` takes a mapping or a list of them");
    for (const cJSON *item = source->child; item; item = item->next) {
        bool added;
        DHI_TRY(dhi_allocated(dhi_table_put(present, item->string, strlen(item->string), &added),
                              load->document->error));
        if (added)
            DHI_TRY(copy_value(load, mapping, item->string, item, depth + 1));
    }
    return DHM_OK;
}

/* A mapping's own keys win over merged ones, and earlier sources over later. */
static dhm_status merge_all(loader *load, cJSON *mapping, const cJSON *merges, dhi_table *present,
                            int depth) {
    for (const cJSON *item = mapping->child; item; item = item->next)
        DHI_TRY(dhi_allocated(dhi_table_put(present, item->string, strlen(item->string), NULL),
                              load->document->error));
    for (const cJSON *merge = merges->child; merge; merge = merge->next) {
        if (!cJSON_IsArray(merge))
            DHI_TRY(merge_from(load, mapping, merge, present, depth));
        else
            for (const cJSON *source = merge->child; source; source = source->next)
                DHI_TRY(merge_from(load, mapping, source, present, depth));
    }
    return DHM_OK;
}

static dhm_status load_pair(loader *load, cJSON *mapping, cJSON **merges, int depth) {
    DHI_TRY(load_value(load, load->retired, NULL, depth + 1));
    const cJSON *key = last_child(load->retired);
    if (!cJSON_IsString(key))
        return fail(load, DHM_ERROR_MALFORMED, "a key must be text");
    dhi_mark key_mark = *mark_of(load, key);
    DHI_TRY(advance(load));
    if (key_mark.unquoted && dhi_same(key->valuestring, "<<")) {
        if (!*merges) {
            DHI_TRY(adopt(load, load->retired, NULL, cJSON_CreateArray(), key_mark));
            *merges = last_child(load->retired);
        }
        return load_value(load, *merges, NULL, depth + 1);
    }
    DHI_TRY(load_value(load, mapping, key->valuestring, depth + 1));
    dhi_mark *mark = mark_of(load, last_child(mapping));
    mark->key_line = key_mark.line;
    mark->key_column = key_mark.column;
    return DHM_OK;
}

static dhm_status load_mapping(loader *load, cJSON *mapping, int depth) {
    cJSON *merges = NULL;
    for (;;) {
        DHI_TRY(advance(load));
        if (load->event.type == YAML_MAPPING_END_EVENT)
            break;
        DHI_TRY(load_pair(load, mapping, &merges, depth));
    }
    dhi_table present = {0};
    dhm_status status = merges ? merge_all(load, mapping, merges, &present, depth) : DHM_OK;
    dhi_table_free(&present);
    return status;
}

static const char *anchor_of(const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_MAPPING_START_EVENT)
        return (const char *)event->data.mapping_start.anchor;
    return (const char *)event->data.sequence_start.anchor;
}

/* Adds the value that starts at the current event to `parent`. */
static dhm_status load_value(loader *load, cJSON *parent, const char *key, int depth) {
    DHI_TRY(check_depth(load, depth));
    yaml_event_type_t type = load->event.type;
    if (type == YAML_ALIAS_EVENT)
        return load_alias(load, parent, key, depth);
    const char *name = anchor_of(&load->event);
    dhi_slot *anchor = name ? dhi_table_put(&load->anchors, name, strlen(name), NULL) : NULL;
    if (name && !anchor)
        return dhi_no_memory(load->document->error);

    dhi_mark mark = {.line = (uint32_t)load->event.start_mark.line + 1,
                     .column = (uint32_t)load->event.start_mark.column + 1};
    bool is_mapping = type == YAML_MAPPING_START_EVENT;
    DHI_TRY(type == YAML_SCALAR_EVENT
                ? load_scalar(load, parent, key, mark)
                : adopt(load, parent, key, is_mapping ? cJSON_CreateObject() : cJSON_CreateArray(),
                        mark));
    cJSON *value = last_child(parent);
    if (type != YAML_SCALAR_EVENT)
        DHI_TRY(is_mapping ? load_mapping(load, value, depth) : load_sequence(load, value, depth));
    if (anchor)
        anchor->pointer = value; /* only now, so that an alias cannot form a cycle */
    return DHM_OK;
}

static dhm_status load_stream(loader *load) {
    DHI_TRY(advance(load));
    for (;;) {
        DHI_TRY(advance(load));
        if (load->event.type == YAML_STREAM_END_EVENT)
            return DHM_OK;
        DHI_TRY(advance(load));
        DHI_TRY(adopt(load, load->retired, NULL, cJSON_CreateArray(), (dhi_mark){0}));
        cJSON *holder = last_child(load->retired);
        DHI_TRY(load_value(load, holder, NULL, 1));
        if (!cJSON_IsNull(holder->child)) {
            if (load->document->root)
                return dhi_document_fail(load->document, holder->child,
                                         "the file holds a second YAML document");
            load->document->root = cJSON_DetachItemViaPointer(holder, holder->child);
        }
        DHI_TRY(advance(load));
    }
}

dhm_status dhi_document_parse_yaml(dhi_document *document, const dhi_input *input,
                                   dhm_error *error) {
    *document = (dhi_document){.input = input, .error = error};
    loader load = {.document = document, .retired = cJSON_CreateArray()};
    if (!load.retired || !yaml_parser_initialize(&load.parser)) {
        cJSON_Delete(load.retired);
        return dhi_no_memory(error);
    }
    yaml_parser_set_input_string(&load.parser, input->data, input->size);
    dhm_status status = load_stream(&load);
    yaml_event_delete(&load.event);
    yaml_parser_delete(&load.parser);
    dhi_table_free(&load.anchors);
    cJSON_Delete(load.retired);
    return status;
}
