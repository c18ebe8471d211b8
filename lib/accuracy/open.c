/* Finds the files of one side, and has the reader of their format read them. */
#include "codec/unpack.h"
#include "runtimes/registry.h"
#include "tensors/safetensors.h"

#include <dhmap/files.h>
#include <dhmap/import.h>

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

typedef struct opening {
    dhm_tensors_options options;
    dhm_tensors *side;
    const char *folder; /* where the files that were not named are looked for */
    dhm_error *error;
} opening;

static bool is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* Paths keep their bytes, UTF-8 or not. NULL when out of memory. */
static char *join(opening *self, dhi_str folder, const char *name) {
    size_t length = strlen(name);
    char *path = dhi_arena_alloc(&self->side->arena, folder.size + length + 2, 1);
    if (!path)
        return NULL;
    memcpy(path, folder.data, folder.size);
    bool needs_slash = length && folder.size && !dhi_str_ends(folder, "/");
    path[folder.size] = '/';
    memcpy(path + folder.size + needs_slash, name, length + 1);
    return path;
}

static dhm_status keep_path(opening *self, const char **path) {
    *path = join(self, dhi_str_of(*path), "");
    return dhi_allocated(*path && dhi_vec_push(&self->side->paths, *path), self->error);
}

/* Stores the folder's only file with such a name, if it has any. */
static dhm_status find_by_name(opening *self, const char *start, const char *end,
                               const char **found) {
    DIR *directory = opendir(self->folder);
    if (!directory)
        return errno == ENOMEM ? dhi_no_memory(self->error)
                               : dhi_fail_errno(self->error, self->folder, "list", errno);
    dhm_status status = DHM_OK;
    for (const struct dirent *entry; status == DHM_OK && (entry = readdir(directory));) {
        dhi_str name = dhi_str_of(entry->d_name);
        if (name.data[0] == '.' || !dhi_str_starts(name, start) || !dhi_str_ends(name, end))
            continue;
        const char *path = join(self, dhi_str_of(self->folder), name.data);
        if (path && dhi_same_file(path, self->options.path))
            continue;
        if (path && *found)
            status = dhi_fail(self->error, DHM_ERROR_AMBIGUOUS,
                              "%s and %s could each be meant; name the one to read", *found, path);
        else
            status = dhi_allocated(*found = path, self->error);
    }
    closedir(directory);
    return status;
}

static dhm_status find_in_folder(opening *self) {
    dhm_tensors_options *given = &self->options;
    dhm_files *files = NULL;
    self->folder = given->path;
    dhm_status status =
        dhm_files_find(DHM_FILES(.paths = &self->folder, .path_count = 1, .map = given->map,
                                 .program = given->program, .prefers_record = true),
                       &files, self->error);
    const char *path = NULL;
    if (status == DHM_OK)
        status = dhi_allocated(path = join(self, dhi_str_of(files->traces[0]), ""), self->error);
    dhm_files_free(files);
    /* A run's saved outputs often lie beside its references. */
    if (status == DHM_ERROR_NOT_FOUND)
        DHI_TRY(find_by_name(self, "outputs", ".safetensors", &path));
    if (status == DHM_ERROR_NOT_FOUND && !path)
        DHI_TRY(find_by_name(self, "", ".safetensors", &path));
    given->path = path;
    return path ? DHM_OK : status;
}

static dhm_status open_found_map(opening *self, const dhm_files *files) {
    dhm_tensors *side = self->side;
    const char *paths[] = {files->map, files->program};
    for (size_t i = 0; i < DHI_COUNT(paths); i++)
        if (paths[i])
            DHI_TRY(keep_path(self, &paths[i]));
    if (!paths[0] && !paths[1])
        return DHM_OK;
    DHI_TRY(dhm_map_open(
        DHM_OPEN(.source = paths[0], .program = paths[1], .force = self->options.force),
        &side->own_map, self->error));
    side->map = side->own_map;
    for (size_t i = 0; dhm_map_warning(side->map, i); i++)
        DHI_TRY(dhi_side_warn(side, self->error, "%s", dhm_map_warning(side->map, i)));
    return DHM_OK;
}

/* A record is preferred to a sidecar, which keeps neither scales nor the order of outputs. */
static dhm_status open_map(opening *self, const char *folder) {
    const dhm_tensors_options *given = &self->options;
    if (self->side->map)
        return DHM_OK;
    dhm_files *files = NULL;
    DHI_TRY(dhm_files_find(DHM_FILES(.paths = &folder, .path_count = folder != NULL,
                                     .map = given->map, .program = given->program,
                                     .ignores_traces = true, .prefers_record = true),
                           &files, self->error));
    dhm_status status = open_found_map(self, files);
    dhm_files_free(files);
    return status;
}

static dhm_status open_buffer(opening *self) {
    dhm_tensors_options *given = &self->options;
    if (given->buffer_bytes) {
        self->side->buffer =
            dhi_input_borrow(given->buffer_bytes, given->buffer_byte_count, "the debug buffer");
        return DHM_OK;
    }
    if (!given->buffer && self->folder)
        DHI_TRY(find_by_name(self, "debug", ".bin", &given->buffer));
    if (!given->buffer)
        return DHM_OK;
    DHI_TRY(keep_path(self, &given->buffer));
    return dhi_input_open(&self->side->buffer, given->buffer, self->error);
}

static dhm_status read_log(opening *self, const dhi_tensor_log *log) {
    const dhm_tensors_options *given = &self->options;
    bool searches = self->folder || (!given->map && !given->program);
    if (!self->folder && !given->bytes && strcmp(given->path, "-") != 0) {
        size_t length = (size_t)(dhi_base_name(given->path) - given->path);
        self->folder = length ? join(self, (dhi_str){given->path, length}, "") : ".";
        DHI_TRY(dhi_allocated(self->folder, self->error));
    }
    DHI_TRY(open_map(self, searches ? self->folder : NULL));
    DHI_TRY(open_buffer(self));
    return log->read(self->side, self->error);
}

static dhm_status read_file(opening *self) {
    dhm_tensors *side = self->side;
    if (!dhi_is_safetensors(&side->file)) /* whose length could pass for gzip's mark */
        DHI_TRY(dhi_input_unpack(&side->file, self->error));
    for (size_t i = 0; dhi_runtime_at(i); i++) {
        const dhi_tensor_log *log = dhi_runtime_at(i)->tensor_log;
        if (log && log->recognises(&side->file))
            return read_log(self, log);
    }
    if (dhi_is_safetensors(&side->file)) {
        DHI_TRY(open_map(self, self->folder));
        return dhi_safetensors_read(side, self->error);
    }
    const char *title = dhi_kind_of_file(&side->file).title;
    return dhi_error_in(self->error,
                        dhi_fail(self->error, DHM_ERROR_UNRECOGNISED,
                                 "this is %s%sneither a trace with tensors nor a safetensors file",
                                 title ? title : "", title ? ", " : ""),
                        side->file.name);
}

static dhm_status open_side(opening *self) {
    dhm_tensors_options *given = &self->options;
    dhm_tensors *side = self->side;
    side->map = given->opened_map;
    side->force = given->force;
    side->precision = DHM_PRECISION_FLOAT;
    DHI_TRY(dhi_allocated(dhi_arena_keep(&side->arena, given->method, &side->method), self->error));
    if (!given->bytes && is_folder(given->path))
        DHI_TRY(find_in_folder(self));
    DHI_TRY(keep_path(self, &given->path));
    if (given->bytes)
        side->file = dhi_input_borrow(given->bytes, given->byte_count, given->path);
    else
        DHI_TRY(dhi_input_open(&side->file, given->path, self->error));
    return read_file(self);
}

dhm_status dhm_tensors_open(const dhm_tensors_options *options, dhm_tensors **tensors,
                            dhm_error *error) {
    opening self = {.error = error};
    DHI_TRY(dhi_copy_options(&self.options, sizeof self.options, options, error));
    if (!self.options.path || !tensors)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the path or the place for the tensors is NULL");
    self.side = calloc(1, sizeof *self.side);
    DHI_TRY(dhi_allocated(self.side, error));
    dhm_status status = open_side(&self);
    if (status == DHM_OK)
        *tensors = self.side;
    else
        dhm_tensors_free(self.side);
    return status;
}
