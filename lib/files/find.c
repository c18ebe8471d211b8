/* Sorts the files and folders that a user gives into traces, one map and one program. */
#include "files/role.h"
#include "map/model.h"

#include <dhmap/files.h>
#include <dhmap/sidecar.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef DHI_VEC(const char *) path_vec;

typedef struct found_files {
    dhm_files files; /* first, so that it can be freed as a whole */
    path_vec traces, data;
    dhi_arena arena;
} found_files;

/* Paths by their role. */
typedef struct listing {
    path_vec paths[DHI_FILE_ROLES];
} listing;

typedef struct finder {
    dhm_files_options options;
    found_files *found;
    listing named, in_folders; /* a file that the user named outranks one that only lies there */
    dhm_error *error;
} finder;

static bool is_folder(const char *path) {
    struct stat about;
    return path && strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* Paths keep their bytes, UTF-8 or not. NULL when out of memory. */
static const char *join_path(finder *self, const char *start, const char *end) {
    size_t length = strlen(start);
    bool needs_slash = end[0] && length && start[length - 1] != '/';
    char *path = dhi_arena_alloc(&self->found->arena, length + strlen(end) + 2, 1);
    if (path)
        (void)snprintf(path, length + strlen(end) + 2, "%s%s%s", start, needs_slash ? "/" : "",
                       end);
    return path;
}

static void free_listing(listing *files) {
    for (size_t i = 0; i < DHI_FILE_ROLES; i++)
        free((void *)files->paths[i].items);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static dhm_status list_names(finder *self, const char *folder, path_vec *paths) {
    DIR *directory = opendir(folder);
    if (!directory)
        return errno == ENOMEM ? dhi_no_memory(self->error)
                               : dhi_fail_errno(self->error, folder, "list", errno);
    bool listed = true;
    for (const struct dirent *entry; listed && (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        const char *path = join_path(self, folder, entry->d_name);
        listed = path && dhi_vec_push(paths, path);
    }
    closedir(directory);
    dhi_sort((void *)paths->items, paths->count, sizeof *paths->items, compare_paths);
    return dhi_allocated(listed, self->error);
}

static dhm_status list_folder(finder *self, const char *folder, listing *files) {
    path_vec paths = {0};
    dhm_status status = list_names(self, folder, &paths);
    for (size_t i = 0; status == DHM_OK && i < paths.count; i++) {
        dhi_file_role role;
        status = dhi_role_of_file(paths.items[i], &role, self->error);
        if (status == DHM_OK && !dhi_vec_push(&files->paths[role], paths.items[i]))
            status = dhi_no_memory(self->error);
    }
    free((void *)paths.items);
    return status;
}

/* Copies of one file, as in the folders of two runs, are no choice. */
static dhm_status are_copies(const char *a, const char *b, bool *same, dhm_error *error) {
    dhm_fingerprint first;
    dhm_fingerprint second;
    DHI_TRY(dhm_fingerprint_file(a, &first, error));
    DHI_TRY(dhm_fingerprint_file(b, &second, error));
    *same =
        first.size == second.size && memcmp(first.xxh128, second.xxh128, sizeof first.xxh128) == 0;
    return DHM_OK;
}

/* Stores the only one of `paths`, if it has any. */
static dhm_status take_only(finder *self, const path_vec *paths, const char *role,
                            const char *remedy, const char **only) {
    for (size_t i = 1; i < paths->count; i++) {
        bool same = false;
        DHI_TRY(are_copies(paths->items[0], paths->items[i], &same, self->error));
        if (!same)
            return dhi_fail(self->error, DHM_ERROR_AMBIGUOUS,
                            "%s and %s%s could each be the %s; %s", paths->items[0],
                            paths->items[i], i + 1 < paths->count ? ", and others," : "", role,
                            remedy);
    }
    *only = paths->count ? paths->items[0] : *only;
    return DHM_OK;
}

static dhm_status add_trace(finder *self, const char *path) {
    return dhi_allocated(dhi_vec_push(&self->found->traces, path), self->error);
}

static dhm_status take_folder(finder *self, const char *folder, listing *files) {
    DHI_TRY(list_folder(self, folder, files));
    for (size_t role = DHI_FILE_PROGRAM; role <= DHI_FILE_RECORD; role++)
        for (size_t i = 0; i < files->paths[role].count; i++)
            DHI_TRY(dhi_allocated(
                dhi_vec_push(&self->in_folders.paths[role], files->paths[role].items[i]),
                self->error));
    return DHM_OK;
}

static dhm_status take_trace_of(finder *self, const listing *files) {
    const path_vec *traces = &files->paths[DHI_FILE_TRACE];
    const char *trace = NULL;
    DHI_TRY(take_only(self, traces->count ? traces : &files->paths[DHI_FILE_TABLE], "trace",
                      "name the one to read, or all of them to merge them", &trace));
    return trace ? add_trace(self, trace) : DHM_OK;
}

/* A program of a format that we do not read is known by the sidecar beside it. */
static dhm_status has_sidecar(finder *self, const char *path, bool *has) {
    const char *beside = dhi_sidecar_path(&self->found->arena, path);
    struct stat about;
    *has = beside && stat(beside, &about) == 0;
    return dhi_allocated(beside, self->error);
}

/* A map or program is taken as a trace where an option has named one already, so that the reader
 * says what it is. */
static dhm_status take_file(finder *self, const char *given) {
    const char *path = join_path(self, given, "");
    dhi_file_role role = DHI_FILE_OTHER;
    bool is_program = false;
    DHI_TRY(dhi_allocated(path, self->error));
    if (self->options.path_count > 1 || self->options.ignores_traces)
        DHI_TRY(dhi_role_of_file(path, &role, self->error));
    if (role == DHI_FILE_OTHER && self->options.path_count > 1)
        DHI_TRY(has_sidecar(self, path, &is_program));
    role = is_program ? DHI_FILE_PROGRAM : role;
    bool is_taken = role == DHI_FILE_PROGRAM ? self->options.program != NULL
                                             : role != DHI_FILE_DATA && self->options.map != NULL;
    if (role < DHI_FILE_PROGRAM || is_taken)
        return add_trace(self, path);
    return dhi_allocated(dhi_vec_push(&self->named.paths[role], path), self->error);
}

/* A trace that the user named outranks those in folders, so the files are taken first. */
static dhm_status take_paths(finder *self) {
    const char *const *paths = self->options.paths;
    for (size_t i = 0; i < self->options.path_count; i++) {
        if (!paths[i])
            return dhi_fail(self->error, DHM_ERROR_ARGUMENT, "a path is NULL");
        if (!is_folder(paths[i]))
            DHI_TRY(take_file(self, paths[i]));
    }
    bool wants_traces = !self->options.ignores_traces && !self->found->traces.count;
    for (size_t i = 0; i < self->options.path_count; i++) {
        if (!is_folder(paths[i]))
            continue;
        listing files = {0};
        dhm_status status = take_folder(self, paths[i], &files);
        if (status == DHM_OK && wants_traces)
            status = take_trace_of(self, &files);
        free_listing(&files);
        DHI_TRY(status);
    }
    return DHM_OK;
}

static dhm_status refuse_lacking(finder *self, const char *folder, const char *role) {
    return dhi_error_in(self->error,
                        dhi_fail(self->error, DHM_ERROR_NOT_FOUND, "the folder holds no %s", role),
                        folder);
}

/* Stores the program that the sidecar names, where it lies beside it. */
static dhm_status find_packed_program(finder *self, const char *sidecar, const char **program) {
    dhi_str stem = dhi_str_of(sidecar);
    if (!dhi_str_strip_suffix(&stem, ".dhmap"))
        return DHM_OK;
    char *path = dhi_arena_alloc(&self->found->arena, stem.size + 1, 1);
    DHI_TRY(dhi_allocated(path, self->error));
    memcpy(path, stem.data, stem.size);
    struct stat about;
    *program = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? path : *program;
    return DHM_OK;
}

static dhm_status choose_program(finder *self, const listing *files) {
    const char **program = &self->found->files.program;
    const path_vec *sidecars = &files->paths[DHI_FILE_SIDECAR];
    if (!*program)
        DHI_TRY(take_only(self, &files->paths[DHI_FILE_PROGRAM], "program", "choose with --program",
                          program));
    if (!*program && sidecars->count == 1 && files != &self->named)
        DHI_TRY(find_packed_program(self, sidecars->items[0], program));
    return DHM_OK;
}

static dhm_status list_fitting(finder *self, const path_vec *sidecars, path_vec *fitting) {
    const char *program = self->found->files.program;
    for (size_t i = 0; i < sidecars->count; i++) {
        dhm_map *map = NULL;
        dhm_status status = DHM_OK;
        if (program && strcmp(program, "-") != 0) {
            status = dhm_sidecar_read(sidecars->items[i], &map, NULL);
            status = status == DHM_OK ? dhm_map_verify_program(map, program, NULL) : status;
        }
        dhm_map_free(map);
        if (status == DHM_ERROR_MEMORY ||
            (status == DHM_OK && !dhi_vec_push(fitting, sidecars->items[i])))
            return dhi_no_memory(self->error);
    }
    return DHM_OK;
}

/* A stale sidecar is taken only where there is nothing else, so that opening it says what is wrong.
 */
static dhm_status choose_map(finder *self, const listing *files) {
    const char **map = &self->found->files.map;
    const path_vec *sidecars = &files->paths[DHI_FILE_SIDECAR];
    const path_vec *records = &files->paths[DHI_FILE_RECORD];
    if (*map)
        return DHM_OK;
    path_vec fitting = {0};
    bool has_choice =
        sidecars->count + records->count > 1 && !(self->options.prefers_record && records->count);
    dhm_status status = has_choice ? list_fitting(self, sidecars, &fitting) : DHM_OK;
    const path_vec *fallback = records->count ? records : sidecars;
    const path_vec *best = fitting.count ? &fitting : fallback;
    if (status == DHM_OK)
        status = take_only(self, best, "map", "name the one to use", map);
    free((void *)fitting.items);
    return status;
}

static dhm_status choose_files(finder *self, listing *program_folder, listing *map_folder) {
    const dhm_files_options *given = &self->options;
    dhm_files *files = &self->found->files;
    if (is_folder(given->map))
        DHI_TRY(take_folder(self, given->map, map_folder));
    else if (given->map && !(files->map = join_path(self, given->map, "")))
        return dhi_no_memory(self->error);
    if (is_folder(given->program)) {
        DHI_TRY(take_folder(self, given->program, program_folder));
        DHI_TRY(choose_program(self, program_folder));
        if (!files->program)
            return refuse_lacking(self, given->program, "program");
    } else if (given->program && !(files->program = join_path(self, given->program, ""))) {
        return dhi_no_memory(self->error);
    }
    DHI_TRY(choose_program(self, &self->named));
    DHI_TRY(choose_program(self, &self->in_folders));
    DHI_TRY(choose_map(self, map_folder));
    if (is_folder(given->map) && !files->map && !files->program)
        return refuse_lacking(self, given->map, "map or program");
    DHI_TRY(choose_map(self, &self->named));
    return choose_map(self, &self->in_folders);
}

/* A file of no known format was taken for a trace. As the program, its reader says what is wrong.
 */
static dhm_status settle_program(finder *self) {
    dhm_files *files = &self->found->files;
    path_vec *traces = &self->found->traces;
    size_t taken = !files->program && traces->count;
    if (taken) {
        files->program = traces->items[0];
    } else if (!files->program && !self->options.map) {
        files->program = files->map;
        files->map = NULL;
    }
    if (!files->program)
        return refuse_lacking(self, self->options.path_count ? self->options.paths[0] : "",
                              "program");
    const char *stray = traces->count > taken ? traces->items[taken] : NULL;
    if (stray)
        return dhi_error_in(self->error,
                            dhi_fail(self->error, DHM_ERROR_UNRECOGNISED, "%s",
                                     access(stray, R_OK)
                                         ? "there is no such file to read"
                                         : "this is no program, map or weights file"),
                            stray);
    traces->count = 0;
    const char *sidecar = dhi_sidecar_path(&self->found->arena, files->program);
    if (sidecar && !files->map && access(sidecar, F_OK) == 0)
        files->map = sidecar;
    return dhi_allocated(sidecar, self->error);
}

static dhm_status add_data(finder *self, const char *path) {
    const dhm_files *files = &self->found->files;
    bool has_role = !path || dhi_same(path, files->program) || dhi_same(path, files->map);
    for (size_t i = 0; !has_role && i < self->found->traces.count; i++)
        has_role = dhi_same(path, self->found->traces.items[i]);
    const char *kept = has_role ? NULL : join_path(self, path, "");
    return dhi_allocated(has_role || (kept && dhi_vec_push(&self->found->data, kept)), self->error);
}

static dhm_status list_data(finder *self) {
    const dhm_files_options *given = &self->options;
    for (size_t i = 0; given->data && i < given->data_count; i++)
        DHI_TRY(add_data(self, given->data[i]));
    for (size_t i = 0; i < given->path_count; i++)
        DHI_TRY(add_data(self, given->paths[i]));
    return add_data(self, given->program);
}

static dhm_status find(finder *self) {
    const dhm_files_options *given = &self->options;
    if (given->path_count && !given->paths)
        return dhi_fail(self->error, DHM_ERROR_ARGUMENT, "`paths` is NULL");
    DHI_TRY(take_paths(self));
    if (given->path_count && !self->found->traces.count && !given->ignores_traces)
        return is_folder(given->paths[0])
                   ? refuse_lacking(self, given->paths[0], "trace of a known format")
                   : dhi_fail(self->error, DHM_ERROR_NOT_FOUND, "none of the files is a trace");
    listing folders[2] = {0};
    dhm_status status = choose_files(self, &folders[0], &folders[1]);
    free_listing(&folders[0]);
    free_listing(&folders[1]);
    DHI_TRY(status);
    if (given->wants_program)
        DHI_TRY(settle_program(self));
    return list_data(self);
}

dhm_status dhm_files_find(const dhm_files_options *options, dhm_files **files, dhm_error *error) {
    finder self = {.error = error};
    DHI_TRY(dhi_copy_options(&self.options, sizeof self.options, options, error));
    if (!files)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the place for the files is NULL");
    self.options.ignores_traces |= self.options.wants_program;
    self.found = calloc(1, sizeof *self.found);
    DHI_TRY(dhi_allocated(self.found, error));
    dhm_status status = find(&self);
    free_listing(&self.named);
    free_listing(&self.in_folders);
    self.found->files.data = self.found->data.items;
    self.found->files.data_count = self.found->data.count;
    self.found->files.traces = self.found->traces.items;
    self.found->files.trace_count = self.found->traces.count;
    if (status == DHM_OK)
        *files = &self.found->files;
    else
        dhm_files_free(&self.found->files);
    return status;
}

void dhm_files_free(dhm_files *files) {
    found_files *found = (found_files *)files;
    if (!found)
        return;
    free((void *)found->traces.items);
    free((void *)found->data.items);
    dhi_arena_free(&found->arena);
    free(found);
}
