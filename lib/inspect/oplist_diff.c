/* Prints what one operator list needs and another lacks. */
#include "inspect/spell.h"
#include "oplist/gaps.h"

/* Not a grid: a name or a key that was cut to fit could not be added to the other list. */
static dhm_status print_table(const dhi_gaps *gaps, dhm_output *output, dhm_error *error) {
    for (size_t i = 0; i < gaps->list.count; i++) {
        const dhi_gap *gap = &gaps->list.items[i];
        dhi_printf(output, "missing %-14s", gap->kind);
        dhm_output_text(output, gap->name);
        if (gap->detail) {
            dhi_puts(output, "  ");
            dhm_output_text(output, gap->detail);
        }
        dhi_puts(output, "\n");
    }
    if (!gaps->list.count)
        dhi_puts(output, "Nothing is missing.\n");
    if (gaps->keys_skipped)
        dhi_puts(output, "Kernel keys were not compared: the second list has none.\n");
    return dhi_output_status(output, error);
}

static dhm_status print_json(const dhi_gaps *gaps, dhm_output *output, dhm_error *error) {
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-ops-diff");
    dhi_emit_int(&emit, emit.root, "version", 1);
    dhi_emit_bool(&emit, emit.root, "kernel_keys_skipped", gaps->keys_skipped);
    cJSON *list = dhi_emit_array(&emit, emit.root, "missing");
    for (size_t i = 0; i < gaps->list.count; i++) {
        cJSON *object = dhi_emit_object(&emit, list, NULL);
        dhi_emit_string(&emit, object, "kind", gaps->list.items[i].kind);
        dhi_emit_string(&emit, object, "name", gaps->list.items[i].name);
        dhi_emit_string(&emit, object, "detail", gaps->list.items[i].detail);
    }
    return dhi_emit_finish(&emit, 2, output, error);
}

dhm_status dhm_oplist_diff(const dhm_oplist *needed, const dhm_oplist *available,
                           const char *format, dhm_output *output, size_t *missing,
                           dhm_error *error) {
    if (!needed || !available || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a list or the output is NULL");
    bool json;
    DHI_TRY(dhi_wants_json(format, &json, error));
    dhi_gaps gaps = {0};
    dhm_status status = dhi_find_gaps(needed, available, &gaps, error);
    if (status == DHM_OK)
        status = json ? print_json(&gaps, output, error) : print_table(&gaps, output, error);
    if (status == DHM_OK && missing)
        *missing = gaps.list.count;
    free(gaps.list.items);
    return status;
}
