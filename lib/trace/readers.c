#include "trace/reader.h"

#include "codec/unpack.h"
#include "runtimes/registry.h"
#include "trace/parallel.h"

#include <sys/stat.h>

const char *dhm_trace_format(size_t position, const char **title) {
    const dhi_reader *reader = dhi_reader_at(position);
    if (reader && title)
        *title = reader->title;
    return reader ? reader->name : NULL;
}

static void list_formats(char *text, size_t size) {
    for (size_t i = 0; dhi_reader_at(i); i++)
        dhi_append(text, size, ", ", "%s (%s)", dhi_reader_at(i)->name, dhi_reader_at(i)->title);
}

/* Names the files that users most often pass in a trace's place. */
static const char *mistaken_kind(const dhi_input *input) {
    dhi_str start = dhi_str_first(dhi_input_text(input), 64);
    dhi_file_kind kind = dhi_kind_of_file(input);
    if (kind.title)
        return kind.role == DHI_FILE_TRACE ? NULL : kind.title;
    if (dhi_has_magic(input, 0, "PK\x03\x04"))
        return "a ZIP archive";
    if (dhi_str_find(start, "\"format\": \"dhmap-report\"") != DHI_NOWHERE)
        return "a dhmap report";
    return dhi_str_find(start, "\"format\": \"dhmap\"") != DHI_NOWHERE ? "a sidecar" : NULL;
}

const dhi_reader *dhi_reader_for(const dhi_input *input) {
    if (mistaken_kind(input))
        return NULL;
    size_t i = 0;
    while (dhi_reader_at(i) && !dhi_reader_at(i)->recognises(input))
        i++;
    return dhi_reader_at(i);
}

bool dhi_is_large_and_mapless(const char *path) {
    struct stat about;
    dhi_input input;
    if (!path || dhi_same(path, "-") || stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        about.st_size < DHI_MANY_BYTES || dhi_input_open(&input, path, NULL) != DHM_OK)
        return false;
    bool found = false;
    for (size_t i = 0; !found && dhi_reader_at(i); i++)
        found = dhi_reader_at(i)->ignores_map && dhi_reader_at(i)->recognises(&input);
    dhi_input_close(&input);
    return found;
}

static const dhi_reader *reader_named(const char *name) {
    size_t i = 0;
    while (dhi_reader_at(i) && !dhi_same(name, dhi_reader_at(i)->name))
        i++;
    return dhi_reader_at(i);
}

static dhm_status choose_reader(const dhi_input *input, const dhm_profile_options *options,
                                const dhi_reader **chosen, dhm_error *error) {
    const char *forced = options->format;
    const char *mistaken = forced ? NULL : mistaken_kind(input);
    *chosen = forced ? reader_named(forced) : dhi_reader_for(input);
    /* Columns that the user names are read as such, whoever wrote the table. */
    bool is_plain = options->id_column || options->duration_column || options->start_column ||
                    options->end_column;
    if (!forced && is_plain && *chosen && (*chosen)->turn == DHI_TRY_LAST)
        *chosen = &dhi_csv_reader;
    bool is_unclaimed = !forced && !is_plain && (!*chosen || *chosen == &dhi_csv_reader);
    const char *unread = is_unclaimed && !mistaken ? dhi_explain_unread(input) : NULL;
    if (unread)
        return dhi_error_in(error, dhi_fail(error, DHM_ERROR_UNRECOGNISED, "%s", unread),
                            input->name);
    if (*chosen)
        return DHM_OK;
    *chosen = &dhi_csv_reader;
    if (!forced && !mistaken && (is_plain || options->separator))
        return DHM_OK;
    char formats[1024] = "";
    list_formats(formats, sizeof formats);
    if (forced)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "no trace format is called %s; these are read: %s", forced, formats);
    dhi_cursor cursor = dhi_cursor_binary(input, error);
    if (mistaken)
        dhi_cursor_fail(&cursor, 0, DHM_ERROR_UNRECOGNISED,
                        "this is %s, not a trace (are the arguments swapped?)", mistaken);
    else
        dhi_cursor_fail(&cursor, 0, DHM_ERROR_UNRECOGNISED,
                        "not a trace of a known format; these are read: %s", formats);
    return DHM_ERROR_UNRECOGNISED;
}

dhm_status dhi_trace_read(dhi_trace *trace, dhi_input *input, dhm_error *error) {
    DHI_TRY(dhi_input_unpack(input, error));
    const dhi_reader *reader = NULL;
    DHI_TRY(choose_reader(input, &trace->options, &reader, error));
    const char *name = dhi_trace_keep(trace, dhi_str_of(input->name));
    DHI_TRY(dhi_allocated(name && dhi_vec_push(&trace->sources, name), error));
    trace->released = trace->threads_taken = 0;
    return dhi_error_in(error, reader->read(input, trace, error), input->name);
}
