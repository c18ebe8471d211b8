#include "paths.h"

#include "console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool stays_within(const char *path) {
    for (const char *part = path; *part; part += strspn(part, "/")) {
        size_t size = strcspn(part, "/");
        if (size == 2 && strncmp(part, "..", 2) == 0)
            return false;
        part += size;
    }
    return path[0] && path[0] != '/';
}

bool lies_in(const char *path, const char *folder) {
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (!path[size] || path[size] == '/');
}

void tidy_path(char *path) {
    char *to = path + (path[0] == '/');
    const char *start = to;
    for (const char *part = path; *(part += strspn(part, "/"));) {
        size_t size = strcspn(part, "/");
        if (size != 1 || part[0] != '.') {
            if (to > start)
                *to++ = '/';
            memmove(to, part, size);
            to += size;
        }
        part += size;
    }
    *to = '\0';
}

static bool is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool make_folders(const char *path, size_t size) {
    text prefix = {0};
    bool made = true;
    for (size_t i = 0; made && i < size; i++) {
        text_append(&prefix, path + i, 1);
        made = had_memory(prefix.failed);
        if (made && (i + 1 == size || path[i + 1] == '/') && mkdir(prefix.bytes, 0777) != 0) {
            int reason = errno;
            made = is_folder(prefix.bytes) ||
                   say("%s: cannot make the folder: %s", prefix.bytes, strerror(reason));
        }
    }
    text_free(&prefix);
    return made;
}

static bool is_among(const char *path, const strings *files) {
    struct stat wanted;
    struct stat other;
    if (stat(path, &wanted) != 0)
        return false;
    for (size_t i = 0; i < files->count; i++)
        if (stat(files->items[i], &other) == 0 && wanted.st_dev == other.st_dev &&
            wanted.st_ino == other.st_ino)
            return true;
    return false;
}

bool spares_inputs(const char *path, const strings *inputs) {
    char *place = realpath(path, NULL);
    if (!place) /* there is nothing to overwrite */
        return had_memory(errno == ENOMEM);
    bool is_input = false;
    for (char *slash; !is_input && (slash = strrchr(place, '/')); *slash = '\0')
        is_input = is_among(place, inputs);
    free(place);
    return !is_input ||
           say("%s: a result would overwrite a file that this capture uses; choose another --out",
               path);
}
