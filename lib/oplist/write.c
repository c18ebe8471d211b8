/* Writes a list in the layout that PyYAML gives it, so that it diffs cleanly with those of other
 * tools. */
#include "base/output.h"
#include "oplist/list.h"

#include <limits.h>
#include <yaml.h>

typedef struct writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool failed; /* remembered, so that it is checked once */
} writer;

static int write_bytes(void *output, unsigned char *bytes, size_t size) {
    dhm_output_write(output, bytes, size);
    return 1;
}

/* `made` is what initialising `out->event` returned. */
static void emit(writer *out, int made) {
    if (made && out->failed)
        yaml_event_delete(&out->event);
    else
        out->failed = !made || !yaml_emitter_emit(&out->emitter, &out->event);
}

static void emit_scalar(writer *out, const char *text, yaml_scalar_style_t style) {
    size_t size = strlen(text);
    emit(out, size < INT_MAX &&
                  yaml_scalar_event_initialize(&out->event, NULL, NULL, (yaml_char_t *)text,
                                               (int)size, 1, 1, style));
}

/* libyaml quotes what would not parse, but not what would read back as a number, a date, a boolean,
 * null or a merge key. */
static yaml_scalar_style_t style_of(const char *text) {
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "null"};
    if (strchr(text, '\n'))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (strchr("0123456789+-.~<=", text[0]))
        return YAML_SINGLE_QUOTED_SCALAR_STYLE;
    for (size_t i = 0; i < DHI_COUNT(words); i++)
        if (dhi_str_is_nocase(dhi_str_of(text), words[i]))
            return YAML_SINGLE_QUOTED_SCALAR_STYLE;
    return YAML_PLAIN_SCALAR_STYLE;
}

static void emit_text(writer *out, const char *text) {
    emit_scalar(out, text, style_of(text));
}

static void emit_flag(writer *out, const char *key, bool value) {
    emit_text(out, key);
    emit_scalar(out, value ? "true" : "false", YAML_PLAIN_SCALAR_STYLE);
}

static void start_mapping(writer *out) {
    emit(out,
         yaml_mapping_start_event_initialize(&out->event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE));
}

static void end_mapping(writer *out) {
    emit(out, yaml_mapping_end_event_initialize(&out->event));
}

/* A `group` of NULL is an empty set. */
static void emit_set(writer *out, const char *key, const dhi_group *group) {
    const char **items = dhi_sorted_items(group);
    out->failed |= !items;
    emit_text(out, key);
    emit(out, yaml_sequence_start_event_initialize(&out->event, NULL, NULL, 1,
                                                   YAML_BLOCK_SEQUENCE_STYLE));
    for (size_t i = 0; items && i < dhi_group_items(group).count; i++)
        emit_text(out, items[i]);
    emit(out, yaml_sequence_end_event_initialize(&out->event));
    free((void *)items);
}

static void emit_operator(writer *out, const dhi_group *group) {
    emit_text(out, group->name);
    start_mapping(out);
    if (group->op.debug_info)
        emit_set(out, "debug_info", group);
    emit_flag(out, "include_all_overloads", group->op.include_all_overloads);
    emit_flag(out, "is_root_operator", group->op.is_root_operator);
    emit_flag(out, "is_used_for_training", group->op.is_used_for_training);
    end_mapping(out);
}

static void emit_section(writer *out, const dhm_oplist *list, size_t section) {
    if (!dhi_section_has_names(section)) {
        const dhi_group *only = dhi_oplist_group(list, section, dhi_str_of(""));
        if (only || section != DHM_OPLIST_DEBUG_INFO)
            emit_set(out, dhi_section_keys[section], only);
        return;
    }
    const dhi_group **groups = dhi_sorted_groups(&list->sections[section]);
    out->failed |= !groups;
    emit_text(out, dhi_section_keys[section]);
    start_mapping(out);
    for (size_t i = 0; groups && i < list->sections[section].groups.count; i++) {
        if (section == DHI_OPERATORS)
            emit_operator(out, groups[i]);
        else
            emit_set(out, groups[i]->name, groups[i]);
    }
    end_mapping(out);
    free((void *)groups);
}

static void emit_list(writer *out, const dhm_oplist *list) {
    static const dhm_oplist_flag flags[] = {DHM_OPLIST_ALL_NON_OP_SELECTIVES,
                                            DHM_OPLIST_ALL_OPERATORS};
    emit(out, yaml_stream_start_event_initialize(&out->event, YAML_UTF8_ENCODING));
    emit(out, yaml_document_start_event_initialize(&out->event, NULL, NULL, NULL, 1));
    start_mapping(out);
    emit_section(out, list, DHM_OPLIST_BUILD_FEATURES);
    emit_section(out, list, DHM_OPLIST_CUSTOM_CLASSES);
    emit_section(out, list, DHM_OPLIST_DEBUG_INFO);
    emit_section(out, list, DHM_OPLIST_ET_KERNEL_METADATA);
    for (size_t i = 0; i < DHI_COUNT(flags); i++)
        emit_flag(out, dhi_flag_keys[flags[i]], list->flags[flags[i]]);
    emit_section(out, list, DHM_OPLIST_KERNEL_METADATA);
    emit_section(out, list, DHI_OPERATORS);
    end_mapping(out);
    emit(out, yaml_document_end_event_initialize(&out->event, 1));
    emit(out, yaml_stream_end_event_initialize(&out->event));
}

dhm_status dhm_oplist_print(const dhm_oplist *list, dhm_output *output, dhm_error *error) {
    if (!list || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the list or the output is NULL");
    writer out = {0};
    out.failed = !yaml_emitter_initialize(&out.emitter);
    if (!out.failed) {
        yaml_emitter_set_output(&out.emitter, write_bytes, output);
        yaml_emitter_set_width(&out.emitter, -1);
        emit_list(&out, list);
        yaml_emitter_delete(&out.emitter);
    }
    if (out.failed)
        dhi_output_no_memory(output);
    return dhi_output_status(output, error);
}

dhm_status dhm_oplist_write(const dhm_oplist *list, const char *path, dhm_error *error) {
    dhm_output *output;
    DHI_TRY(dhm_output_to_file(path, &output, error));
    dhm_status status = dhm_oplist_print(list, output, error);
    if (status == DHM_OK)
        status = dhm_output_finish(output, error);
    dhm_output_free(output);
    return status;
}
