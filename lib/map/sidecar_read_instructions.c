#include "map/sidecar_fields.h"

#include <inttypes.h>

typedef struct reader {
    dhi_fields *fields;
    dhm_method *method;
    dhi_index index; /* built when a node is first named */
    dhm_error *error;
} reader;

static bool looks_like_huge_integer(const dhi_document *document, const cJSON *item) {
    if (!dhi_document_is_unquoted(document, item))
        return false;
    const char *digits = item->valuestring + (item->valuestring[0] == '-');
    size_t length = strlen(digits);
    return length > 15 && digits[0] != '0' && strspn(digits, "0123456789") == length;
}

static dhm_id read_id(dhi_fields *fields, const cJSON *item) {
    int64_t number;
    if (dhi_document_integer(&fields->document, item, &number))
        return dhm_id_integer(number);
    if (cJSON_IsString(item) && !looks_like_huge_integer(&fields->document, item))
        return dhm_id_string(item->valuestring);
    dhi_fields_fail(fields, item, "an identifier must be text, or a whole number within 2^53 - 1");
    return dhm_id_integer(0);
}

static const dhm_handle *handles_of_nodes(reader *in, const cJSON *object, size_t *count) {
    dhi_fields *fields = in->fields;
    if (!in->index.method)
        dhi_fields_check(fields, object, dhi_index_build(&in->index, in->method, in->error));
    const cJSON *first = dhi_fields_list(fields, object, "nodes");
    dhm_handle *handles = dhi_fields_room(fields, first, sizeof *handles);
    *count = 0;
    DHI_EACH(fields, item, handles ? first : NULL) {
        bool several = false;
        const char *name = cJSON_GetStringValue(item);
        const dhm_node *node = name ? dhi_index_named(&in->index, name, &several) : NULL;
        if (!name)
            dhi_fields_fail(fields, item, "`nodes` must hold the names of nodes");
        else if (!node)
            dhi_fields_fail(fields, item, "method %s has %s node named `%s`", in->method->name,
                            several ? "more than one" : "no", name);
        else if (node->info.has_handle)
            handles[(*count)++] = node->info.handle;
    }
    return handles;
}

/* Reads `handles` or `nodes`. Returns the list that was given, or NULL. */
static const cJSON *read_handles(reader *in, const cJSON *object, const dhm_handle **handles,
                                 size_t *count) {
    const cJSON *by_number = dhi_fields_get(in->fields, object, "handles");
    const cJSON *by_name = dhi_fields_get(in->fields, object, "nodes");
    if (by_number && by_name)
        dhi_fields_fail(in->fields, object, "give `nodes` or `handles`, not both");
    *handles = by_name ? handles_of_nodes(in, object, count)
                       : dhi_fields_numbers(in->fields, object, "handles", count);
    return by_name ? by_name : by_number;
}

static void read_links(reader *in, const cJSON *entry, dhm_entries *entries) {
    const cJSON *first = dhi_fields_list(in->fields, entry, "from");
    dhm_id *ids = dhi_fields_room(in->fields, first, sizeof *ids);
    size_t count = 0;
    DHI_EACH(in->fields, item, ids ? first : NULL) {
        ids[count++] = read_id(in->fields, item);
    }
    if (in->fields->status == DHM_OK)
        dhi_fields_check(in->fields, entry, dhi_entries_link_last(entries, ids, count, in->error));
}

static void read_entry(reader *in, const cJSON *item, dhm_entries *entries, bool generated) {
    dhi_fields *fields = in->fields;
    if (!dhi_fields_object(fields, item, "an entry", " id handles nodes from op source "))
        return;
    const cJSON *given = dhi_fields_get(fields, item, "id");
    if (generated != !given)
        dhi_fields_fail(fields, item, "give an `id` to every entry of an instruction, or to none");
    dhm_id id = given ? read_id(fields, given) : dhm_id_integer((int64_t)entries->stored.count);
    const dhm_handle *handles;
    size_t count;
    const cJSON *list = read_handles(in, item, &handles, &count);
    bool linked = dhi_fields_get(fields, item, "from") != NULL;
    char spelling[DHI_ID_TEXT_SIZE];
    static const char *const sources[] = {"handles", "overhead", "unknown", NULL};
    dhm_source source =
        (dhm_source)dhi_fields_choice(fields, item, "source", sources, DHM_SOURCE_HANDLES);
    dhi_entry_remark remark = {dhi_fields_text(fields, item, "op"), source == DHM_SOURCE_UNKNOWN};
    if (source != DHM_SOURCE_HANDLES && count)
        dhi_fields_fail(fields, item, "identifier %s has handles, so its `source` cannot be %s",
                        dhi_id_spell(id, spelling), sources[source]);
    if (!list && !linked && source == DHM_SOURCE_HANDLES)
        dhi_fields_fail(fields, item, "identifier %s needs `handles`, `nodes` or `from`",
                        dhi_id_spell(id, spelling));
    if (list && list->child && !count)
        dhi_fields_fail(fields, list, "identifier %s: all of its handles are missing",
                        dhi_id_spell(id, spelling));
    if (fields->status == DHM_OK &&
        dhi_fields_check(
            fields, item,
            dhi_entries_add_remarked(entries, id, handles, count, remark, in->error)) &&
        linked)
        read_links(in, item, entries);
}

static void read_entries(reader *in, const cJSON *object, dhm_instruction *call) {
    dhi_fields *fields = in->fields;
    const cJSON *first = dhi_fields_list(fields, object, "entries");
    if (!first || !dhi_fields_allocated(fields, dhi_instruction_entries(fields->map, call)))
        return;
    const cJSON *untyped = dhi_fields_get(fields, object, "untyped_ids");
    if (untyped && !dhi_document_bool(&fields->document, untyped, &call->entries->untyped))
        dhi_fields_fail(fields, untyped, "`untyped_ids` must be true or false");
    bool generated = !dhi_fields_get(fields, first, "id");
    DHI_EACH(fields, item, first) {
        read_entry(in, item, call->entries, generated);
    }
}

static void read_steps(reader *in, const cJSON *object, dhm_instruction *call) {
    dhi_fields *fields = in->fields;
    const cJSON *first = dhi_fields_list(fields, object, "steps");
    dhm_step *steps = dhi_fields_room(fields, first, sizeof *steps);
    size_t count = 0;
    DHI_EACH(fields, item, steps ? first : NULL) {
        if (!dhi_fields_object(fields, item, "a step",
                               " type name traits handles nodes reads writes "))
            return;
        dhm_step *step = &steps[count++];
        step->type = dhi_fields_required_text(fields, item, "type", "a step");
        step->name = dhi_fields_text(fields, item, "name");
        step->traits = dhi_fields_texts(fields, item, "traits", &step->trait_count);
        read_handles(in, item, &step->handles, &step->handle_count);
        step->reads = dhi_fields_numbers(fields, item, "reads", &step->read_count);
        step->writes = dhi_fields_numbers(fields, item, "writes", &step->write_count);
    }
    if (count && fields->status == DHM_OK)
        dhi_fields_check(fields, object,
                         dhi_instruction_set_steps(fields->map, call, steps, count, in->error));
}

static dhm_instruction_kind read_kind(dhi_fields *fields, const cJSON *item) {
    bool delegates = dhi_fields_get(fields, item, "backend") ||
                     dhi_fields_get(fields, item, "entries") ||
                     dhi_fields_get(fields, item, "steps");
    int kind = dhi_fields_choice(fields, item, "kind", dhi_instruction_kind_names,
                                 delegates ? DHM_INSTRUCTION_DELEGATE : DHM_INSTRUCTION_KERNEL);
    if (delegates && kind != DHM_INSTRUCTION_DELEGATE)
        dhi_fields_fail(fields, item, "only a delegate call has a backend, entries or steps");
    return (dhm_instruction_kind)kind;
}

static void read_instruction(reader *in, const cJSON *item, dhi_instruction *instruction) {
    dhi_fields *fields = in->fields;
    dhi_arena *arena = &fields->map->arena;
    dhm_instruction *call = &instruction->call;
    call->kind = read_kind(fields, item);
    call->target = dhi_fields_number(fields, item, "target", 0);
    instruction->basis =
        (dhi_basis)dhi_fields_choice(fields, item, "basis", dhi_basis_names, DHI_BASIS_STATED);
    const dhm_handle *handles;
    size_t count;
    bool lists_handles = read_handles(in, item, &handles, &count) != NULL;
    if (!dhi_arena_keep(arena, dhi_fields_text(fields, item, "backend"), &call->backend) ||
        !dhi_arena_keep(arena, dhi_fields_text(fields, item, "op"), &call->op) ||
        !dhi_arena_keep(arena, dhi_fields_text(fields, item, "kernel_key"), &call->kernel_key) ||
        !dhi_handles_keep(arena, handles, count, &call->handles, &call->handle_count))
        dhi_fields_allocated(fields, NULL);
    read_entries(in, item, call);
    read_steps(in, item, call);
    if (!lists_handles && fields->status == DHM_OK)
        dhi_fields_check(fields, item, dhi_instruction_unite_handles(fields->map, call, in->error));
}

typedef struct listed {
    uint32_t index;
    size_t position;
    const cJSON *item;
} listed;

static int compare_listed(const void *a, const void *b) {
    const listed *left = a;
    const listed *right = b;
    int order = DHI_ORDER(left->index, right->index);
    return order ? order : DHI_ORDER(left->position, right->position);
}

/* In order of index, so that each is appended to the method and none moves the rest. */
static const listed *sort_instructions(dhi_fields *fields, const cJSON *first, size_t *count) {
    listed *all = dhi_fields_room(fields, first, sizeof *all);
    uint32_t next = 0;
    DHI_EACH(fields, item, all ? first : NULL) {
        if (!dhi_fields_object(fields, item, "an instruction",
                               " index kind backend op kernel_key target basis handles nodes "
                               "untyped_ids entries steps "))
            break;
        all[*count] = (listed){dhi_fields_number(fields, item, "index", next), *count, item};
        next = all[(*count)++].index + 1;
    }
    dhi_sort(all, *count, sizeof *all, compare_listed);
    return all;
}

void dhi_sidecar_read_instructions(dhi_fields *fields, const cJSON *object, dhm_method *method) {
    reader in = {.fields = fields, .method = method, .error = fields->document.error};
    size_t count = 0;
    const listed *all =
        sort_instructions(fields, dhi_fields_list(fields, object, "instructions"), &count);
    for (size_t i = 0; i < count && fields->status == DHM_OK; i++) {
        bool added;
        dhi_instruction *instruction =
            dhi_fields_allocated(fields, dhi_method_instruction(method, all[i].index, &added));
        if (instruction && added)
            read_instruction(&in, all[i].item, instruction);
        else
            dhi_fields_fail(fields, all[i].item, "method %s has instruction %" PRIu32 " twice",
                            method->name, all[i].index);
    }
    dhi_index_free(&in.index);
}
