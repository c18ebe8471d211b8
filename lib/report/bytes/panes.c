/* The panes' data is JSON, which page/panes.js unpacks. Each record is an array, and each text in
 * one is a position in `texts`, from 1, with 0 for none. */
#include "report/bytes/panes.h"

#include "report/bytes/print.h"
#include "report/html/sources.h"

#include <inttypes.h>

enum { MOST_FINDINGS = 20 };

typedef struct writer {
    dhm_output *output;
    dhi_table numbers; /* text -> its position in `texts`, from 1 */
    DHI_VEC(const char *) texts;
    dhi_sources sources;
    dhi_arena scratch;
} writer;

static void write_text(writer *self, const char *text) {
    dhi_slot *slot = text ? dhi_table_put(&self->numbers, text, strlen(text), NULL) : NULL;
    if (slot && !slot->number && dhi_vec_push(&self->texts, dhi_table_key(slot)))
        slot->number = self->texts.count;
    if (text && (!slot || !slot->number))
        dhi_output_no_memory(self->output);
    dhi_printf(self->output, ",%zu", slot ? slot->number : 0);
}

/* Likewise, for text that is NULL only when out of memory. */
static void write_made(writer *self, const char *text) {
    if (!text)
        dhi_output_no_memory(self->output);
    write_text(self, text);
    dhi_arena_free(&self->scratch);
}

static void start_record(writer *self, size_t position, uint64_t bytes) {
    dhi_printf(self->output, "%s[%" PRIu64, position ? ",\n" : "", bytes);
}

/* op, module, backend, file, line */
static void write_origin(writer *self, const dhi_origin *origin) {
    const dhm_frame *frame = dhi_origin_frame(origin);
    write_text(self, dhi_origin_op(origin));
    write_text(self, origin->module);
    write_text(self, origin->backend);
    write_text(self, frame ? frame->file : NULL);
    dhi_printf(self->output, ",%" PRIu32, frame ? frame->line : 0);
}

/* bytes, whether it is a copy, kind, label where it has no source op, type, origin */
static void write_pieces(writer *self, const dhi_layout *layout) {
    char type[DHI_TYPE_SIZE];
    for (size_t i = 0, written = 0; i < layout->pieces.count; i++) {
        const dhi_piece *piece = layout->pieces.items[i];
        if (!piece->own)
            continue;
        start_record(self, written++, piece->own);
        dhi_printf(self->output, ",%d", piece->is_copy);
        write_text(self, dhi_byte_kind_name(piece->kind));
        if (dhi_piece_has_source(piece))
            write_text(self, NULL);
        else
            write_made(self, dhi_piece_label(piece, &self->scratch));
        write_text(self, dhi_spell_type(piece->dtype, piece->shape, type));
        write_origin(self, dhi_piece_origin(piece));
        dhi_puts(self->output, "]");
    }
}

static void write_size(writer *self, const dhm_size *size) {
    dhm_output *output = self->output;
    dhi_printf(output, "\"size\":{\"head\":[%" PRIu64 ",%" PRIu64 ",%zu", size->total,
               size->duplicated, size->findings.count);
    write_made(self, dhi_file_title(size, 0, &self->scratch));
    write_text(self, size->warning);
    write_text(self, size->note);
    dhi_puts(output, "],\"findings\":[");
    size_t written[DHI_WASTES] = {0};
    for (size_t i = 0; i < size->findings.count; i++) {
        const dhi_size_finding *finding = &size->findings.items[i];
        if (written[finding->waste]++ >= MOST_FINDINGS)
            continue;
        start_record(self, i, finding->bytes);
        write_made(self, dhi_spell_finding(finding, &self->scratch));
        dhi_puts(output, "]");
    }
    dhi_puts(output, "],\"pieces\":[");
    write_pieces(self, &size->layout);
    dhi_puts(output, "]},\n");
}

static void note_source(writer *self, const dhi_origin *origin) {
    if (dhi_sources_add(&self->sources, dhi_origin_frame(origin), NULL) != DHM_OK)
        dhi_output_no_memory(self->output);
}

/* An instruction is its live bytes and origin; a tensor its bytes, life, name, type and origin. */
static void write_method(writer *self, const dhi_method_memory *method) {
    const dhi_memory_plan *plan = method->plan;
    char type[DHI_TYPE_SIZE];
    dhi_printf(self->output, "{\"head\":[%" PRIu64 ",%" PRIu64 ",%" PRId64, method->shown.planned,
               method->shown.state, method->shown.peak->instruction);
    write_text(self, plan->method);
    dhi_puts(self->output, "],\"instructions\":[");
    for (size_t i = 0; i < plan->instructions.count; i++) {
        start_record(self, i, method->shown.live[i]);
        write_origin(self, &plan->instructions.items[i]);
        note_source(self, &plan->instructions.items[i]);
        dhi_puts(self->output, "]");
    }
    dhi_puts(self->output, "],\"tensors\":[");
    for (size_t i = 0; i < plan->tensors.count; i++) {
        const dhi_planned_tensor *tensor = &plan->tensors.items[i];
        start_record(self, i, tensor->bytes);
        dhi_printf(self->output, ",%zu,%zu", tensor->first, tensor->last);
        write_text(self, dhi_tensor_name(tensor));
        write_text(self, dhi_spell_type(tensor->dtype, tensor->shape, type));
        write_origin(self, &tensor->origin);
        note_source(self, &tensor->origin);
        dhi_puts(self->output, "]");
    }
    dhi_puts(self->output, "]}");
}

static void write_memory(writer *self, const dhm_memory *memory) {
    dhi_puts(self->output, "\"memory\":{\"head\":[0");
    write_text(self, memory->program);
    for (size_t i = 0; memory->notes[i]; i++)
        write_text(self, memory->notes[i]);
    dhi_puts(self->output, "],\"methods\":[");
    for (size_t i = 0; i < memory->methods.count; i++) {
        dhi_puts(self->output, i ? ",\n" : "");
        write_method(self, &memory->methods.items[i]);
    }
    dhi_puts(self->output, "]},\n");
}

static void write_sources(writer *self) {
    dhi_puts(self->output, "\"files\":[");
    for (size_t i = 0; i < self->sources.files.count; i++) {
        const dhi_source *file = &self->sources.files.items[i];
        start_record(self, i, 0);
        write_text(self, file->recorded);
        write_text(self, file->problem);
        dhi_puts(self->output, ",");
        dhi_json_quote(self->output, file->text ? file->text : "");
        dhi_puts(self->output, "]");
    }
    dhi_puts(self->output, "],\n\"texts\":[\"\"");
    for (size_t i = 0; i < self->texts.count; i++) {
        dhi_puts(self->output, ",");
        dhi_json_quote(self->output, self->texts.items[i]);
    }
    dhi_puts(self->output, "]}");
}

dhm_status dhi_write_byte_panes(const dhm_size *size, const dhm_memory *memory,
                                const dhm_report_options *options, dhm_output *output,
                                dhm_error *error) {
    if (!size && !memory)
        return DHM_OK;
    writer self = {.output = output};
    dhm_report_options quiet = *options; /* the pane says itself why a file is left out */
    quiet.warn = NULL;
    dhi_puts(output, "</script>\n<script id=\"bytes-data\" type=\"application/json\">{");
    if (size)
        write_size(&self, size);
    if (memory)
        write_memory(&self, memory);
    dhm_status status = dhi_sources_read(&self.sources, &quiet, error);
    write_sources(&self);
    dhi_sources_free(&self.sources);
    dhi_table_free(&self.numbers);
    free((void *)self.texts.items);
    return status == DHM_OK ? dhi_output_status(output, error) : status;
}
