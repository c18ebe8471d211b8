/* Reads selected_operators.yaml, or a legacy allow-list. Where a key repeats, the last one wins and
 * the others are not looked at, as in torchgen, which loses operators and so gets a warning. */
#include "base/document.h"
#include "base/number.h"
#include "base/output.h"
#include "oplist/list.h"

typedef struct reader {
    dhi_document document;
    dhm_oplist *list;
    DHI_VEC(const char *) texts; /* of the YAML list just read */
    dhi_arena scratch;
    dhm_error *error;
} reader;

typedef dhm_status pair_reader(reader *in, const cJSON *pair, void *context);

static dhm_status warn_of_repeat(reader *in, const cJSON *pair) {
    enum { MOST_NAMED = 3 };
    if (in->list->warnings.count >= MOST_NAMED)
        return DHM_OK;
    return dhi_oplist_warn(
        in->list, in->error,
        "%s: the key `%.200s` is repeated, and only its last value is read; join lists with "
        "'dhmap ops merge'",
        in->document.input->name, pair->string);
}

static dhm_status read_last_pairs(reader *in, const cJSON *mapping, dhi_table *last,
                                  pair_reader *read, void *context) {
    for (cJSON *pair = mapping->child; pair; pair = pair->next) {
        dhi_slot *slot = dhi_table_put(last, pair->string, strlen(pair->string), NULL);
        DHI_TRY(dhi_allocated(slot, in->error));
        if (slot->pointer)
            DHI_TRY(warn_of_repeat(in, pair));
        slot->pointer = pair;
    }
    for (const cJSON *pair = mapping->child; pair; pair = pair->next)
        if (dhi_table_find(last, pair->string, strlen(pair->string))->pointer == pair)
            DHI_TRY(read(in, pair, context));
    return DHM_OK;
}

static dhm_status read_mapping(reader *in, const cJSON *mapping, pair_reader *read, void *context) {
    if (!cJSON_IsObject(mapping))
        return dhi_document_fail(&in->document, mapping,
                                 "`%.200s` must be a mapping; write {} for an empty one",
                                 mapping->string);
    dhi_table last = {0};
    dhm_status status = read_last_pairs(in, mapping, &last, read, context);
    dhi_table_free(&last);
    return status;
}

static dhm_status read_flag(reader *in, const cJSON *pair, bool *flag) {
    if (dhi_document_bool(&in->document, pair, flag))
        return DHM_OK;
    return dhi_document_fail(&in->document, pair, "`%s` must be true or false, with no quotes",
                             pair->string);
}

/* What Python prints for a scalar that is not text; NULL for any other value. */
static const char *python_word(const reader *in, const cJSON *item, char digits[DHI_NUMBER_SIZE]) {
    bool truth;
    int64_t number;
    if (cJSON_IsNull(item))
        return "None";
    if (dhi_document_bool(&in->document, item, &truth))
        return truth ? "True" : "False";
    if (cJSON_IsNumber(item))
        return dhi_format_real(item->valuedouble, digits);
    return dhi_document_integer(&in->document, item, &number) ? item->valuestring : NULL;
}

static void print_as_python(const reader *in, const cJSON *item, bool nested, dhm_output *output) {
    char digits[DHI_NUMBER_SIZE];
    const char *word = python_word(in, item, digits);
    if (word || cJSON_IsString(item)) {
        dhi_printf(output, nested && !word ? "'%s'" : "%s", word ? word : item->valuestring);
        return;
    }
    dhi_puts(output, cJSON_IsArray(item) ? "[" : "{");
    for (const cJSON *child = item->child; child; child = child->next) {
        if (cJSON_IsObject(item))
            dhi_printf(output, "'%s': ", child->string);
        print_as_python(in, child, true, output);
        dhi_puts(output, child->next ? ", " : "");
    }
    dhi_puts(output, cJSON_IsArray(item) ? "]" : "}");
}

/* torchgen keeps any debug value, as Python's str() of it. NULL when out of memory. */
static const char *stringify(reader *in, const cJSON *item) {
    dhm_output *output;
    if (dhm_output_to_memory(&output, NULL) != DHM_OK)
        return NULL;
    print_as_python(in, item, false, output);
    const char *text =
        dhm_output_finish(output, NULL) == DHM_OK
            ? dhi_arena_text(&in->scratch, dhi_str_of(dhm_output_bytes(output, NULL)))
            : NULL;
    dhm_output_free(output);
    return text;
}

/* Fills `in->texts`, whose items are never NULL afterwards. */
static dhm_status read_texts(reader *in, const cJSON *pair, bool is_debug_info) {
    const char *name = pair->string ? pair->string : "allow-list";
    if (!cJSON_IsArray(pair))
        return dhi_document_fail(&in->document, pair,
                                 "`%.200s` must be a list; write [] for an empty one", name);
    in->texts.count = 0;
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&in->texts, 1), in->error));
    for (const cJSON *item = pair->child; item; item = item->next) {
        char digits[DHI_NUMBER_SIZE];
        bool is_text = cJSON_IsString(item) && !python_word(in, item, digits);
        if (!is_text && !is_debug_info)
            return dhi_document_fail(&in->document, item, "each item of `%.200s` must be text",
                                     name);
        const char *text = is_text ? item->valuestring : stringify(in, item);
        DHI_TRY(dhi_allocated(text && dhi_vec_push(&in->texts, text), in->error));
    }
    return DHM_OK;
}

static dhm_status read_set(reader *in, const cJSON *pair, void *context) {
    size_t section = *(const size_t *)context;
    DHI_TRY(read_texts(in, pair, section == DHM_OPLIST_DEBUG_INFO));
    return dhi_oplist_put(in->list, section, dhi_section_has_names(section) ? pair->string : "",
                          (dhi_texts){in->texts.items, in->texts.count}, NULL, in->error);
}

static dhm_status read_operator_field(reader *in, const cJSON *pair, void *context) {
    dhm_operator *op = context;
    if (dhi_same(pair->string, "is_root_operator"))
        return read_flag(in, pair, &op->is_root_operator);
    if (dhi_same(pair->string, "is_used_for_training"))
        return read_flag(in, pair, &op->is_used_for_training);
    if (dhi_same(pair->string, "include_all_overloads"))
        return read_flag(in, pair, &op->include_all_overloads);
    if (dhi_same(pair->string, "debug_info")) {
        DHI_TRY(read_texts(in, pair, true));
        op->debug_info = in->texts.items;
        op->debug_info_count = in->texts.count;
        return DHM_OK;
    }
    if (!dhi_same(pair->string, "name"))
        return dhi_document_fail_key(
            &in->document, pair,
            "unknown key `%.200s` in %.200s; an operator has name, is_root_operator, "
            "is_used_for_training, include_all_overloads and debug_info",
            pair->string, op->name);
    if (!dhi_same(cJSON_GetStringValue(pair), op->name))
        return dhi_document_fail(&in->document, pair,
                                 "`name` must equal the operator's key, %.200s", op->name);
    return DHM_OK;
}

static dhm_status read_operator(reader *in, const cJSON *pair, void *context) {
    (void)context;
    dhm_operator op = {sizeof op, pair->string, true, true, true};
    DHI_TRY(read_mapping(in, pair, read_operator_field, &op));
    return dhm_oplist_add_operator(in->list, &op, in->error);
}

static dhm_status read_top_field(reader *in, const cJSON *pair, void *context) {
    (void)context;
    for (size_t flag = 0; flag < DHI_FLAG_COUNT; flag++)
        if (dhi_same(pair->string, dhi_flag_keys[flag]))
            return read_flag(in, pair, &in->list->flags[flag]);
    for (size_t section = 0; section < DHI_SECTION_COUNT; section++) {
        if (!dhi_same(pair->string, dhi_section_keys[section]))
            continue;
        if (!dhi_section_has_names(section))
            return read_set(in, pair, &section);
        return read_mapping(in, pair, section == DHI_OPERATORS ? read_operator : read_set,
                            &section);
    }
    return dhi_document_fail_key(
        &in->document, pair,
        "unknown key `%.200s`; an operator list has operators, include_all_operators, "
        "include_all_non_op_selectives, kernel_metadata, et_kernel_metadata, custom_classes, "
        "build_features and debug_info",
        pair->string);
}

static dhm_status read_document(reader *in, dhi_input *input, const dhm_oplist_options *options) {
    DHI_TRY(dhi_input_decode(input, in->error));
    DHI_TRY(dhi_document_parse(&in->document, input, in->error));
    const cJSON *root = in->document.root;
    if (!root)
        return dhi_document_fail(&in->document, NULL,
                                 "the document is empty; write {} for a list that selects nothing");
    if (cJSON_IsArray(root)) {
        DHI_TRY(read_texts(in, root, false));
        return dhm_oplist_from_allow_list(in->texts.items, in->texts.count,
                                          !options->legacy_not_root,
                                          !options->legacy_not_for_training, &in->list, in->error);
    }
    if (!cJSON_IsObject(root))
        return dhi_document_fail(&in->document, root,
                                 "an operator list is a mapping with keys such as `operators`, or "
                                 "a YAML list of names");
    in->list = dhm_oplist_new();
    return in->list ? read_mapping(in, root, read_top_field, NULL) : dhi_no_memory(in->error);
}

dhm_status dhm_oplist_parse(const void *bytes, size_t size, const char *name,
                            const dhm_oplist_options *options, dhm_oplist **list,
                            dhm_error *error) {
    if (!list || (!bytes && size))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the bytes or the place for the list is NULL");
    dhm_oplist_options given;
    DHI_TRY(dhi_copy_options(&given, sizeof given, options, error));
    dhi_input input = dhi_input_borrow(bytes, size, name ? name : "the list");
    reader in = {.error = error};
    dhm_status status = read_document(&in, &input, &given);
    dhi_document_free(&in.document);
    free((void *)in.texts.items);
    dhi_arena_free(&in.scratch);
    dhi_input_close(&input);
    return dhi_oplist_deliver(in.list, status, list);
}

dhm_status dhm_oplist_read(const char *path, const dhm_oplist_options *options, dhm_oplist **list,
                           dhm_error *error) {
    dhi_input input;
    DHI_TRY(dhi_input_open(&input, path, error));
    dhm_status status = dhm_oplist_parse(input.data, input.size, input.name, options, list, error);
    dhi_input_close(&input);
    return status;
}
