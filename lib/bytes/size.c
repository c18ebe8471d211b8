/* Opens a program with its weights, and labels their bytes. */
#include "bytes/size.h"

#include "files/role.h"
#include "runtimes/registry.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static bool is_open(const dhi_layout *layout, const char *path) {
    for (size_t i = 1; i < layout->files.count; i++)
        if (dhi_same_file(layout->files.items[i].input.name, path))
            return true;
    return false;
}

/* What cannot be opened is passed over, as is all that no runtime marks as weights. */
static dhm_status offer_file(dhi_layout *layout, const char *folder, const char *name,
                             dhm_error *error) {
    size_t room = strlen(folder) + strlen(name) + 2;
    char *path = dhi_arena_alloc(&layout->arena, room, 1);
    DHI_TRY(dhi_allocated(path, error));
    (void)snprintf(path, room, "%s%s%s", folder, dhi_str_ends(dhi_str_of(folder), "/") ? "" : "/",
                   name);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || is_open(layout, path))
        return DHM_OK;
    dhm_status status = dhi_layout_open_file(layout, path, true, NULL);
    dhi_input *input = &layout->files.items[layout->files.count - 1].input;
    if (status == DHM_OK && dhi_kind_of_file(input).role != DHI_FILE_DATA) {
        dhi_input_close(input);
        layout->files.count--;
    }
    return dhi_allocated(status != DHM_ERROR_MEMORY, error);
}

static dhm_status offer_folder(dhi_layout *layout, const char *folder, dhm_error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return errno == ENOMEM ? dhi_no_memory(error)
                               : dhi_fail_errno(error, folder, "list", errno);
    dhm_status status = DHM_OK;
    for (int i = 0; i < count; i++) {
        if (status == DHM_OK && entries[i]->d_name[0] != '.')
            status = offer_file(layout, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static bool is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* A debug buffer may be listed among a run's files. It is data by its name, and has no mark. */
static dhm_status open_named(dhi_layout *layout, const char *path, dhm_error *error) {
    dhi_file_role role;
    DHI_TRY(dhi_role_of_file(path, &role, error));
    DHI_TRY(dhi_layout_open_file(layout, path, false, error));
    dhi_layout_file *file = &layout->files.items[layout->files.count - 1];
    file->is_optional = role == DHI_FILE_DATA && !dhi_kind_of_file(&file->input).mark;
    return DHM_OK;
}

/* A file that was named outranks one that only lies in a folder. */
static dhm_status open_data(dhi_layout *layout, const dhm_size_options *options, dhm_error *error) {
    for (size_t i = 0; i < options->data_count; i++) {
        if (!options->data || !options->data[i])
            return dhi_fail(error, DHM_ERROR_ARGUMENT, "a path of weights is NULL");
        if (!is_folder(options->data[i]) && !is_open(layout, options->data[i]))
            DHI_TRY(open_named(layout, options->data[i], error));
    }
    dhi_layout_file given = {dhi_input_borrow(options->data_bytes, options->data_size, "the data"),
                             .is_nameless = true};
    DHI_TRY(dhi_allocated(!options->data_bytes || dhi_vec_push(&layout->files, given), error));
    for (size_t i = 0; i < options->data_count; i++)
        if (is_folder(options->data[i]))
            DHI_TRY(offer_folder(layout, options->data[i], error));
    return DHM_OK;
}

static bool has_layout(const dhi_importer *importer) {
    return importer->read_layout != NULL;
}

static dhm_status label(dhi_layout *layout, const dhm_size_options *options, dhm_error *error) {
    const char *path = options->program;
    const char *kept = path ? dhi_arena_copy(&layout->arena, path, strlen(path) + 1, 1) : NULL;
    DHI_TRY(dhi_allocated((kept || !path) && dhi_vec_push(&layout->files, (dhi_layout_file){0}),
                          error));
    const dhi_importer *importer = NULL;
    dhi_program program = {kept, options->program_bytes, options->program_size, options->map};
    DHI_TRY(dhi_program_open(program, &layout->files.items[0].input, &importer, error));
    if (!importer || !has_layout(importer))
        return dhi_program_refuse(&layout->files.items[0].input, has_layout, "a size", error);
    layout->map = options->map;
    layout->path = options->program_bytes || dhi_same(kept, "-") ? NULL : kept;
    DHI_TRY(open_data(layout, options, error));
    return importer->read_layout(layout, error);
}

static dhm_status add_advice(dhm_size *size, dhm_error *error) {
    dhi_layout *layout = &size->layout;
    if (!size->has_sources)
        size->note = "with no source graph, no bytes have a module or a line; give the program's "
                     "record or sidecar with --map";
    else if (layout->map && layout->own_map)
        size->note = "this model has its own source graph, so the map was not used";
    if (!layout->absent_count)
        return DHM_OK;
    size->warning = dhi_arena_printf(
        &layout->arena,
        "%s keeps %zu constant%s (%" PRIu64 " bytes) in a file of weights that was not given, "
        "which is not counted; name it with --data",
        dhi_base_name(layout->files.items[0].input.name), layout->absent_count,
        layout->absent_count == 1 ? "" : "s", layout->absent_bytes);
    if (size->warning)
        size->warning = dhi_arena_text(&layout->arena, dhi_str_of(size->warning));
    return dhi_allocated(size->warning, error);
}

static dhm_status measure(dhm_size *size, const dhm_size_options *options, dhm_error *error) {
    dhi_layout *layout = &size->layout;
    DHI_TRY(label(layout, options, error));
    DHI_TRY(dhi_tally_pieces(layout, error));
    for (size_t i = 0; i < layout->files.count; i++)
        size->total += layout->files.items[i].is_counted ? layout->files.items[i].input.size : 0;
    size->has_sources = dhi_map_has_sources(layout->own_map ? layout->own_map : layout->map);
    DHI_TRY(dhi_link_duplicates(layout, error));
    DHI_TRY(dhi_list_findings(size, error));
    return add_advice(size, error);
}

dhm_status dhm_size_read(const dhm_size_options *options, dhm_size **size, dhm_error *error) {
    dhm_size_options given;
    DHI_TRY(dhi_copy_options(&given, sizeof given, options, error));
    if (!size)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the place for the size is NULL");
    dhm_size *made = calloc(1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    dhm_status status = measure(made, &given, error);
    if (status == DHM_OK)
        *size = made;
    else
        dhm_size_free(made);
    return status;
}

void dhm_size_free(dhm_size *size) {
    if (!size)
        return;
    dhi_layout_free(&size->layout);
    free(size->findings.items);
    free(size);
}

uint64_t dhm_size_total(const dhm_size *size) {
    return size ? size->total : 0;
}

uint64_t dhm_size_duplicated(const dhm_size *size) {
    return size ? size->duplicated : 0;
}

uint64_t dhm_size_absent(const dhm_size *size) {
    return size ? size->layout.absent_bytes : 0;
}

const char *dhm_size_file(const dhm_size *size, size_t position) {
    for (size_t i = 0; size && i < size->layout.files.count; i++)
        if (size->layout.files.items[i].is_counted && position-- == 0)
            return size->layout.files.items[i].input.name;
    return NULL;
}

const char *dhm_size_warning(const dhm_size *size, size_t position) {
    return size && position == 0 ? size->warning : NULL;
}
