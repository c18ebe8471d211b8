#include "report/bytes/print.h"

/* Of one constant. A scalar may have thousands. */
enum { READERS_LISTED = 16 };

typedef struct writer {
    dhi_emit emit;
    const dhm_size *size;
    dhi_arena arena;
} writer;

static void add_text(writer *self, cJSON *parent, const char *key, const char *made) {
    self->emit.failed |= !made;
    dhi_emit_string(&self->emit, parent, key, made);
}

static void add_reader(writer *self, cJSON *readers, const dhi_origin *origin) {
    cJSON *reader = dhi_emit_object(&self->emit, readers, NULL);
    dhm_memory_place *place = NULL;
    dhi_emit_string(&self->emit, reader, "method", origin->method);
    if (dhi_describe_place(origin, &self->arena, &place, NULL) == DHM_OK)
        dhi_emit_place(&self->emit, reader, place);
    else
        self->emit.failed = true;
}

static void add_constant(writer *self, cJSON *constants, const dhi_piece *piece) {
    dhi_emit *emit = &self->emit;
    cJSON *constant = dhi_emit_object(emit, constants, NULL);
    dhi_emit_string(emit, constant, "name", piece->name);
    add_text(self, constant, "file", dhi_file_title(self->size, piece->file, &self->arena));
    dhi_emit_uint(emit, constant, "offset", piece->at);
    dhi_emit_uint(emit, constant, "bytes", piece->size);
    dhi_emit_type(emit, constant, piece->dtype, piece->shape);
    cJSON *readers = dhi_emit_array(emit, constant, "readers");
    size_t count = 0;
    for (const dhi_reading *reader = piece->readers; reader; reader = reader->next)
        if (count++ < READERS_LISTED)
            add_reader(self, readers, &reader->origin);
    dhi_emit_uint(emit, constant, "reader_count", count);
}

static void add_findings(writer *self) {
    dhi_emit *emit = &self->emit;
    cJSON *findings = dhi_emit_array(emit, emit->root, "findings");
    for (size_t i = 0; i < self->size->findings.count; i++) {
        const dhi_size_finding *found = &self->size->findings.items[i];
        cJSON *finding = dhi_emit_object(emit, findings, NULL);
        dhi_emit_string(emit, finding, "code", dhi_waste_name(found->waste));
        dhi_emit_uint(emit, finding, "bytes", found->bytes);
        add_text(self, finding, "message", dhi_spell_finding(found, &self->arena));
        cJSON *constants = dhi_emit_array(emit, finding, "constants");
        for (const dhi_piece *piece = found->piece; piece;
             piece = found->waste == DHI_DUPLICATE ? piece->next_copy : NULL)
            add_constant(self, constants, piece);
    }
}

static void add_change(dhi_emit *emit, cJSON *parent, uint64_t old, uint64_t now) {
    dhi_emit_uint(emit, parent, "base", old);
    dhi_emit_int(emit, parent, "change", (int64_t)now - (int64_t)old);
}

static void add_rows(dhi_emit *emit, const dhm_size_view *view) {
    cJSON *rows = dhi_emit_array(emit, emit->root, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const dhm_size_row *from = &view->rows.items[i];
        cJSON *row = dhi_emit_object(emit, rows, NULL);
        dhi_emit_string(emit, row, "name", from->name);
        dhi_emit_string(emit, row, "module", from->module);
        dhi_emit_uint(emit, row, "bytes", from->bytes);
        dhi_emit_uint(emit, row, "weights", from->weights);
        if (view->by == DHI_SIZE_BY_OP) {
            dhi_emit_string(emit, row, "op", from->op);
            dhi_emit_string(emit, row, "source", from->source);
        }
        if (view->base)
            add_change(emit, row, from->base, from->bytes);
        if (from->repeats)
            dhi_emit_uint(emit, row, "repeats", from->repeats);
        if (from->module_count)
            dhi_emit_strings(emit, row, "modules", from->modules, from->module_count);
    }
}

static void add_files(writer *self) {
    const dhi_layout *layout = &self->size->layout;
    cJSON *files = dhi_emit_array(&self->emit, self->emit.root, "files");
    for (size_t i = 0; i < layout->files.count; i++) {
        if (!layout->files.items[i].is_counted)
            continue;
        cJSON *file = dhi_emit_object(&self->emit, files, NULL);
        add_text(self, file, "name", dhi_file_title(self->size, i, &self->arena));
        dhi_emit_uint(&self->emit, file, "bytes", layout->files.items[i].input.size);
    }
}

static void add_advice(dhi_emit *emit, const dhm_size_view *view) {
    const dhm_size *size = view->size;
    cJSON *warnings = dhi_emit_array(emit, emit->root, "warnings");
    const dhm_size *const sides[] = {size, view->base};
    for (size_t side = 0; side < DHI_COUNT(sides) && sides[side]; side++) {
        for (size_t i = 0; dhm_map_warning(sides[side]->layout.map, i); i++)
            dhi_emit_string(emit, warnings, NULL, dhm_map_warning(sides[side]->layout.map, i));
        if (sides[side]->warning)
            dhi_emit_string(emit, warnings, NULL, sides[side]->warning);
    }
    dhi_emit_strings(emit, emit->root, "notes", &size->note, size->note != NULL);
}

dhm_status dhi_size_json(const dhm_size_view *view, const dhm_bytes_print_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    writer self = {dhi_emit_start(), view->size};
    dhi_emit *emit = &self.emit;
    dhi_emit_string(emit, emit->root, "format", "dhmap-size");
    dhi_emit_int(emit, emit->root, "version", DHM_SIZE_VERSION);
    dhi_emit_string(emit, emit->root, "by", dhm_size_by_name(view->by));
    dhi_emit_uint(emit, emit->root, "total", view->size->total);
    dhi_emit_uint(emit, emit->root, "duplicated", view->size->duplicated);
    dhi_emit_uint(emit, emit->root, "absent", view->size->layout.absent_bytes);
    if (view->base)
        add_change(emit, emit->root, view->base->total, view->size->total);
    if (view->has_limit) {
        dhi_emit_real(emit, emit->root, "fail_above", view->limit);
        dhi_emit_bool(emit, emit->root, "exceeds", dhm_size_view_exceeds(view));
    }
    add_files(&self);
    add_rows(emit, view);
    add_findings(&self);
    add_advice(emit, view);
    dhm_status status = dhi_emit_finish(emit, 2, output, error);
    dhi_arena_free(&self.arena);
    return status;
}
