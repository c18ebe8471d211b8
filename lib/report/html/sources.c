#include "report/html/sources.h"

#include "base/input.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 20 };

typedef struct finder {
    dhi_sources *sources;
    const dhm_report_options *options;
    const char *root;     /* these are real paths */
    const char **targets; /* by prefix */
    bool failed;
} finder;

dhm_status dhi_sources_add(dhi_sources *sources, const dhm_frame *frame, dhm_error *error) {
    if (!frame)
        return DHM_OK;
    dhi_slot *slot = dhi_table_put(&sources->by_path, frame->file, strlen(frame->file), NULL);
    if (slot && !slot->number && dhi_vec_push(&sources->files, (dhi_source){frame->file}))
        slot->number = sources->files.count;
    if (!slot || !slot->number)
        return dhi_no_memory(error);
    dhi_source *file = &sources->files.items[slot->number - 1];
    file->last_line = frame->line > file->last_line ? frame->line : file->last_line;
    return DHM_OK;
}

static char *keep_path(finder *self, const char *path) {
    char *copy = dhi_arena_copy(&self->sources->arena, path, strlen(path) + 1, 1);
    self->failed |= !copy;
    return copy;
}

/* Joins the two, unless `folder` is NULL, and resolves links. Sets errno where it fails. */
static bool resolve(finder *self, const char *folder, const char *rest, char real[PATH_MAX],
                    struct stat *about) {
    char path[PATH_MAX];
    int length =
        snprintf(path, sizeof path, "%s%s%s", folder ? folder : "", folder ? "/" : "", rest);
    errno = ENAMETOOLONG;
    if (length >= 0 && (size_t)length < sizeof path && realpath(path, real) &&
        stat(real, about) == 0)
        return true;
    self->failed |= errno == ENOMEM;
    return false;
}

static dhm_status open_folder(finder *self, const char *path, const char **folder,
                              dhm_error *error) {
    char real[PATH_MAX];
    struct stat about;
    bool exists =
        resolve(self, path[0] == '/' ? NULL : self->root, path[0] ? path : ".", real, &about);
    if (!self->failed && !(exists && S_ISDIR(about.st_mode)))
        return dhi_fail_errno(error, path, "read sources from it", exists ? ENOTDIR : errno);
    *folder = exists ? keep_path(self, real) : NULL;
    return *folder ? DHM_OK : dhi_no_memory(error);
}

static dhm_status open_folders(finder *self, dhm_error *error) {
    const dhm_report_options *options = self->options;
    if (options->source_root)
        DHI_TRY(open_folder(self, options->source_root, &self->root, error));
    self->targets =
        dhi_arena_alloc(&self->sources->arena, options->source_prefix_count, sizeof *self->targets);
    DHI_TRY(dhi_allocated(self->targets, error));
    for (size_t i = 0; i < options->source_prefix_count; i++) {
        const dhm_source_prefix *prefixes = options->source_prefixes;
        if (!prefixes || !prefixes[i].from || !prefixes[i].to)
            return dhi_fail(error, DHM_ERROR_ARGUMENT, "a source prefix is NULL");
        DHI_TRY(open_folder(self, prefixes[i].to, &self->targets[i], error));
    }
    return DHM_OK;
}

static bool is_inside(const char *path, const char *folder) {
    size_t size = folder ? strlen(folder) : 0;
    return size && strncmp(path, folder, size) == 0 && (size == 1 || path[size] == '/');
}

/* The real path of a regular file that lies inside `folder` or the root, or NULL. */
static const char *file_in(finder *self, const char *folder, const char *rest) {
    char real[PATH_MAX];
    struct stat about;
    bool allowed = resolve(self, folder, rest, real, &about) && S_ISREG(about.st_mode) &&
                   (is_inside(real, folder) || is_inside(real, self->root));
    return allowed ? keep_path(self, real) : NULL;
}

/* Paths recorded on Windows have backslashes. NULL when out of memory. */
static const char *with_slashes(finder *self, const char *path) {
    char *copy = keep_path(self, path);
    for (char *at = copy; at && (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

/* Whether a prefix speaks of the path. The longest that does decides where the file is. */
static bool follow_prefixes(finder *self, const char *path, dhi_source *file) {
    size_t longest = 0;
    for (size_t i = 0; i < self->options->source_prefix_count; i++) {
        const char *from = with_slashes(self, self->options->source_prefixes[i].from);
        size_t size = from ? strlen(from) : 0;
        if (size > longest && strncmp(path, from, size) == 0 &&
            (from[size - 1] == '/' || path[size] == '/')) {
            longest = size;
            file->found = file_in(self, self->targets[i], path + size);
            file->agreement = SIZE_MAX;
        }
    }
    return longest > 0;
}

/* Tries ever shorter ends of the path. An installed package's file keeps its package's folders, so
 * that a file of the user's with the same name is not taken for it. */
static void search_root(finder *self, const char *path, dhi_source *file) {
    size_t package = dhi_str_find_last(dhi_str_of(path), "-packages/");
    const char *shortest =
        package == DHI_NOWHERE ? dhi_base_name(path) : strchr(path + package, '/') + 1;
    file->found = path[0] == '/' ? file_in(self, NULL, path) : NULL;
    file->agreement = SIZE_MAX;
    for (const char *end = path; !file->found && end <= shortest; end++)
        if (end == path || end[-1] == '/') {
            file->found = file_in(self, self->root, end);
            file->agreement = strlen(end);
        }
}

static void locate(finder *self, dhi_source *file) {
    const char *path =
        strlen(file->recorded) < PATH_MAX ? with_slashes(self, file->recorded) : NULL;
    if (path && !follow_prefixes(self, path, file) && self->root)
        search_root(self, path, file);
    if (!file->found)
        file->problem = "it is not in the folders given for sources";
}

/* Where two recorded paths led to one file, only a better match can be believed. */
static void doubt_shared_files(finder *self) {
    static const char *const problem = "another recorded path leads to the same file";
    dhi_table best = {0};
    for (size_t i = 0; i < self->sources->files.count && !self->failed; i++) {
        dhi_source *file = &self->sources->files.items[i];
        if (!file->found)
            continue;
        dhi_slot *slot = dhi_table_put(&best, file->found, strlen(file->found), NULL);
        self->failed |= !slot;
        dhi_source *rival = slot ? slot->pointer : NULL;
        if (rival && rival->agreement >= file->agreement && file->agreement != SIZE_MAX)
            file->problem = problem;
        if (rival && file->agreement >= rival->agreement && rival->agreement != SIZE_MAX)
            rival->problem = problem;
        if (slot && !file->problem)
            slot->pointer = file;
    }
    dhi_table_free(&best);
}

static size_t count_lines(dhi_str text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n' || i + 1 == text.size;
    return count;
}

static void read_file(finder *self, dhi_source *file) {
    dhi_input input;
    dhm_status status = dhi_input_open(&input, file->found, NULL);
    if (status == DHM_OK && input.size <= LARGEST_FILE)
        status = dhi_input_decode(&input, NULL);
    self->failed |= status == DHM_ERROR_MEMORY;
    if (status != DHM_OK) {
        file->problem = "it cannot be read";
    } else if (input.size > LARGEST_FILE) {
        file->problem = "it is larger than 1 MiB";
    } else if (count_lines(dhi_input_text(&input)) < file->last_line) {
        file->problem = "the file found ends before a line that has time, so it is another version";
    } else {
        file->text = dhi_arena_text(&self->sources->arena, dhi_input_text(&input));
        self->failed |= !file->text;
    }
    dhi_input_close(&input);
}

static void warn_of(finder *self, const dhi_source *file) {
    const char *message = dhi_arena_printf(&self->sources->arena, "%.500s is not embedded: %s",
                                           file->recorded, file->problem);
    self->failed |= !message;
    if (!self->failed && self->options->warn)
        self->options->warn(self->options->warn_context, message);
}

dhm_status dhi_sources_find(dhi_sources *sources, const dhm_profile *profile,
                            const dhm_report_options *options, dhm_error *error) {
    for (size_t i = 0; i < profile->trace.sites.count; i++)
        DHI_TRY(dhi_sources_add(sources, profile->trace.sites.items[i].what.frame, error));
    return dhi_sources_read(sources, options, error);
}

dhm_status dhi_sources_read(dhi_sources *sources, const dhm_report_options *options,
                            dhm_error *error) {
    if (!options->source_root && !options->source_prefix_count)
        return DHM_OK;
    finder self = {.sources = sources, .options = options};
    DHI_TRY(open_folders(&self, error));
    for (size_t i = 0; i < sources->files.count; i++)
        locate(&self, &sources->files.items[i]);
    doubt_shared_files(&self);
    for (size_t i = 0; i < sources->files.count && !self.failed; i++) {
        dhi_source *file = &sources->files.items[i];
        if (!file->problem)
            read_file(&self, file);
        if (file->problem)
            warn_of(&self, file);
    }
    return self.failed ? dhi_no_memory(error) : DHM_OK;
}

void dhi_sources_free(dhi_sources *sources) {
    free(sources->files.items);
    dhi_table_free(&sources->by_path);
    dhi_arena_free(&sources->arena);
}
