/* Chooses the format, and writes the two that are short: CSV, and the page around the JSON. */
#include "accuracy/accuracy.h"
#include "codec/csv_write.h"
#include "report/html/sources.h"
#include "tensors/real.h"

#include <inttypes.h>
#include <math.h>

/* The build makes both from page/. */
extern const unsigned char dhi_accuracy_page_before[], dhi_accuracy_page_after[];

enum { TABLE, CSV, JSON, HTML, SAFETENSORS, FORMATS };

const char *dhm_accuracy_format(size_t position) {
    static const char *const names[] = {"table", "csv", "json", "html", "safetensors"};
    return position < DHI_COUNT(names) ? names[position] : NULL;
}

const char *dhi_verdict_name(dhm_accuracy_verdict verdict) {
    static const char *const names[] = {"agrees", "diverges", "inconclusive", NULL};
    return names[verdict];
}

const char *dhi_spell_source(const dhm_frame *frame, char text[DHI_SOURCE_SIZE]) {
    if (!frame)
        return NULL;
    dhi_str name = dhi_str_first(dhi_str_of(dhi_base_name(frame->file)), DHI_SOURCE_SIZE - 16);
    (void)snprintf(text, DHI_SOURCE_SIZE, "%.*s:%" PRIu32, (int)dhi_utf8_prefix(name), name.data,
                   frame->line);
    return text;
}

static void write_figure(dhi_cells *cells, double value) {
    char text[DHI_NUMBER_SIZE];
    dhi_cell_text(cells, NULL);
    if (isfinite(value))
        dhi_puts(cells->output, dhi_format_digits(value, 9, text));
}

static void write_row(dhi_cells *cells, const dhi_point *point) {
    const dhm_point *shown = &point->shown;
    char source[DHI_SOURCE_SIZE];
    const char *texts[] = {
        shown->method, shown->key, shown->module, shown->op, dhi_spell_source(shown->frame, source),
        shown->dtype,  NULL};
    for (size_t i = 0; i < DHI_COUNT(texts); i++)
        dhi_cell_text(cells, texts[i]);
    for (size_t i = 0; i < shown->rank; i++)
        dhi_printf(cells->output, "%s%" PRId64, i ? " " : "", shown->shape[i]);
    dhi_cell_uint(cells, shown->compared);
    const double figures[] = {shown->max_abs_error, shown->mse, shown->sqnr_db,
                              shown->cosine,        shown->min, shown->max};
    for (size_t i = 0; i < DHI_COUNT(figures); i++)
        write_figure(cells, figures[i]);
    const uint64_t counts[] = {shown->nan, shown->inf, shown->mismatched, point->is_culprit};
    for (size_t i = 0; i < DHI_COUNT(counts); i++)
        dhi_cell_uint(cells, counts[i]);
    dhi_cells_end_row(cells);
}

static void write_csv(const dhm_accuracy *accuracy, dhm_output *output) {
    dhi_cells cells = {output};
    dhi_puts(output, "method,key,module,op,source,dtype,shape,compared,max_abs_error,mse,sqnr_db,"
                     "cosine,min,max,nan,inf,mismatched,culprit\n");
    for (size_t i = 0; i < accuracy->points.count; i++)
        write_row(&cells, accuracy->points.items[i]);
}

static dhm_status list_sources(const dhm_accuracy *accuracy, dhi_sources *sources,
                               dhm_error *error) {
    for (size_t i = 0; i < accuracy->points.count; i++)
        DHI_TRY(dhi_sources_add(sources, accuracy->points.items[i]->shown.frame, error));
    return DHM_OK;
}

static dhm_status write_page(const dhm_accuracy *accuracy, const dhi_sources *sources,
                             dhm_output *output, dhm_error *error) {
    dhi_puts(output, (const char *)dhi_accuracy_page_before);
    dhi_puts(output, "{\"texts\":[");
    bool any = false;
    for (size_t i = 0; i < sources->files.count; i++) {
        const dhi_source *file = &sources->files.items[i];
        if (!file->text)
            continue;
        dhi_puts(output, any ? ",\n[" : "[");
        dhi_json_quote(output, file->recorded);
        dhi_puts(output, ",");
        dhi_json_quote(output, file->text);
        dhi_puts(output, "]");
        any = true;
    }
    dhi_puts(output, "],\n\"result\":");
    DHI_TRY(dhi_accuracy_json(accuracy, output, error));
    dhi_puts(output, "}");
    dhi_puts(output, (const char *)dhi_accuracy_page_after);
    return DHM_OK;
}

static dhm_status print_page(const dhm_accuracy *accuracy, const dhm_report_options *options,
                             dhm_output *output, dhm_error *error) {
    dhi_sources sources = {0};
    dhm_status status = list_sources(accuracy, &sources, error);
    if (status == DHM_OK)
        status = dhi_sources_read(&sources, options, error);
    if (status == DHM_OK)
        status = write_page(accuracy, &sources, output, error);
    dhi_sources_free(&sources);
    return status;
}

dhm_status dhm_accuracy_print(const dhm_accuracy *accuracy, const dhm_report_options *options,
                              dhm_output *output, dhm_error *error) {
    dhm_report_options chosen;
    DHI_TRY(dhi_copy_options(&chosen, sizeof chosen, options, error));
    if (!accuracy || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the result or the output is NULL");
    size_t format = TABLE;
    while (chosen.format && format < FORMATS &&
           !dhi_same(chosen.format, dhm_accuracy_format(format)))
        format++;
    switch (format) {
    case TABLE:
        dhi_accuracy_table(accuracy, chosen.colour, output);
        break;
    case CSV:
        write_csv(accuracy, output);
        break;
    case JSON:
        DHI_TRY(dhi_accuracy_json(accuracy, output, error));
        break;
    case HTML:
        DHI_TRY(print_page(accuracy, &chosen, output, error));
        break;
    case SAFETENSORS:
        if (accuracy->method_count > 1)
            return dhi_fail(error, DHM_ERROR_AMBIGUOUS,
                            "a safetensors file holds one method; choose with --method");
        dhi_accuracy_safetensors(accuracy, output);
        break;
    default:
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "there is no format %.200s", chosen.format);
    }
    return dhi_output_status(output, error);
}
