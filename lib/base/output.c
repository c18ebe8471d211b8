#include "base/output.h"

#include "base/arena.h"
#include "base/number.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct dhm_output {
    FILE *stream; /* NULL for memory, and once closed */
    bool owns_stream;
    DHI_VEC(char) memory;
    const char *name;      /* for errors */
    const char *target;    /* what `temporary` replaces */
    const char *temporary; /* NULL once it is gone */
    int failure;           /* the first errno */
    dhi_screen screen;
    dhi_arena arena;
};

void dhm_output_set_screen(dhm_output *output, size_t columns, size_t rows) {
    if (output)
        output->screen = (dhi_screen){columns, rows};
}

dhi_screen dhi_output_screen(const dhm_output *output) {
    return output ? output->screen : (dhi_screen){0};
}

dhm_status dhm_output_to_memory(dhm_output **output, dhm_error *error) {
    if (!output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the place for the output is NULL");
    dhm_output *made = calloc(1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    *output = made;
    return DHM_OK;
}

dhm_status dhm_output_to_stream(FILE *stream, dhm_output **output, dhm_error *error) {
    if (!stream)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the stream is NULL");
    DHI_TRY(dhm_output_to_memory(output, error));
    (*output)->stream = stream;
    (*output)->name = stream == stdout ? "standard output" : NULL;
    return DHM_OK;
}

/* Not mkstemp: its mode ignores the umask, which cannot be read without changing it. */
static int create_temporary(dhm_output *output) {
    size_t size = strlen(output->target) + 48;
    char *path = dhi_arena_alloc(&output->arena, size, 1);
    errno = ENOMEM;
    const char *slash = strrchr(output->target, '/');
    int folder = slash ? (int)(slash + 1 - output->target) : 0;
    for (int attempt = 0; path && attempt < 1000; attempt++) {
        (void)snprintf(path, size, "%.*s.dhmap-%ld-%d.tmp", folder, output->target, (long)getpid(),
                       attempt);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0)
            output->temporary = path;
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static const char *copy_path(dhm_output *output, const char *path) {
    return path ? dhi_arena_copy(&output->arena, path, strlen(path) + 1, 1) : NULL;
}

/* The descriptor that a path such as /dev/fd/1 stands for, or -1. */
static int descriptor_named(const char *path) {
    char own[48];
    (void)snprintf(own, sizeof own, "/proc/%ld/fd/", (long)getpid());
    dhi_str rest = dhi_str_of(path);
    int64_t number;
    bool is_listed =
        dhi_str_strip_prefix(&rest, "/dev/fd/") || dhi_str_strip_prefix(&rest, "/proc/self/fd/") ||
        dhi_str_strip_prefix(&rest, "/proc/thread-self/fd/") || dhi_str_strip_prefix(&rest, own);
    return is_listed && dhi_parse_canonical(rest, &number) && number <= INT_MAX ? (int)number : -1;
}

/* Follows links by hand, since realpath fails on one that dangles and sees through one that names
 * a descriptor. NULL, with errno set, where they cannot be followed. */
static const char *follow_links(dhm_output *output, const char *path) {
    enum { MOST_LINKS = 40 };
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t size = descriptor_named(path) < 0 ? readlink(path, target, sizeof target) : -1;
        if (size <= 0)
            return path;
        const char *slash = target[0] == '/' ? NULL : strrchr(path, '/');
        size_t folder = slash ? (size_t)(slash + 1 - path) : 0;
        char *next = dhi_arena_alloc(&output->arena, folder + (size_t)size + 1, 1);
        errno = ENOMEM;
        if (!next)
            return NULL;
        memcpy(next, path, folder);
        memcpy(next + folder, target, (size_t)size);
        path = next;
    }
    errno = ELOOP;
    return NULL;
}

/* Returns a descriptor, or -1 with errno set. */
static int open_destination(dhm_output *output) {
    output->target = follow_links(output, output->name);
    if (!output->target)
        return -1;
    if (descriptor_named(output->target) >= 0)
        return fcntl(descriptor_named(output->target), F_DUPFD_CLOEXEC, 0);
    struct stat about;
    bool exists = stat(output->name, &about) == 0;
    if (exists && !S_ISREG(about.st_mode))
        return open(output->name, O_WRONLY | O_CLOEXEC);
    /* A rename would replace a read-only file, and root may write to any. */
    errno = EACCES;
    if (exists && (!(about.st_mode & 0222) || access(output->target, W_OK) != 0))
        return -1;
    int descriptor = create_temporary(output);
    if (descriptor >= 0 && exists)
        (void)fchmod(descriptor, about.st_mode & 0777); /* some file systems have no modes */
    return descriptor;
}

dhm_status dhm_output_to_file(const char *path, dhm_output **output, dhm_error *error) {
    if (!path || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the path or the place for the output is NULL");
    dhm_output *made;
    DHI_TRY(dhm_output_to_memory(&made, error));
    made->name = copy_path(made, path);
    int descriptor = made->name ? open_destination(made) : -1;
    made->stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    made->owns_stream = true;
    if (made->stream) {
        *output = made;
        return DHM_OK;
    }
    int reason = made->name ? errno : ENOMEM;
    if (descriptor >= 0)
        close(descriptor);
    dhm_output_free(made);
    return reason == ENOMEM ? dhi_no_memory(error)
                            : dhi_fail_errno(error, path, "write it", reason);
}

static void note_failure(dhm_output *output, int number) {
    if (!output->failure)
        output->failure = number ? number : EIO;
}

void dhm_output_write(dhm_output *output, const void *bytes, size_t size) {
    if (!output || output->failure || !size)
        return;
    if (output->stream) {
        if (fwrite(bytes, 1, size, output->stream) != size)
            note_failure(output, errno);
    } else if (output->owns_stream) { /* a finished file */
        note_failure(output, EBADF);
    } else if (dhi_vec_reserve(&output->memory, size + 1)) {
        memcpy(output->memory.items + output->memory.count, bytes, size);
        output->memory.count += size;
        output->memory.items[output->memory.count] = '\0';
    } else {
        note_failure(output, ENOMEM);
    }
}

void dhi_write_escaped(dhm_output *output, dhi_str text) {
    for (dhi_str rest = text; rest.size;) {
        dhi_str plain = dhi_take_printable(&rest, rest.size);
        dhm_output_write(output, plain.data, plain.size);
        char spelling[DHI_ESCAPE_SIZE];
        dhi_str shown = rest.size ? dhi_escape_next(&rest, spelling) : rest;
        dhm_output_write(output, shown.data, shown.size);
    }
}

void dhm_output_text(dhm_output *output, const char *text) {
    dhi_write_escaped(output, dhi_str_of(text));
}

void dhi_puts(dhm_output *output, const char *text) {
    dhm_output_write(output, text, strlen(text));
}

void dhi_printf(dhm_output *output, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < sizeof line) {
        dhm_output_write(output, line, (size_t)length);
        return;
    }
    dhi_arena scratch = {0};
    va_start(arguments, format);
    const char *text = dhi_arena_vprintf(&scratch, format, arguments);
    va_end(arguments);
    if (text)
        dhi_puts(output, text);
    else
        dhi_output_no_memory(output);
    dhi_arena_free(&scratch);
}

void dhi_output_no_memory(dhm_output *output) {
    note_failure(output, ENOMEM);
}

dhm_status dhi_output_status(const dhm_output *output, dhm_error *error) {
    if (output->failure == ENOMEM)
        return dhi_no_memory(error);
    return output->failure ? dhi_fail_errno(error, output->name, "write", output->failure) : DHM_OK;
}

static void put_in_place(dhm_output *output) {
    /* Without the sync, a power cut could leave the new name on an empty file. */
    if (output->temporary && fsync(fileno(output->stream)) != 0 && errno != EINVAL)
        note_failure(output, errno);
    if (fclose(output->stream) != 0)
        note_failure(output, errno);
    output->stream = NULL;
    if (output->failure || !output->temporary)
        return;
    if (rename(output->temporary, output->target) == 0)
        output->temporary = NULL;
    else
        note_failure(output, errno);
}

dhm_status dhm_output_finish(dhm_output *output, dhm_error *error) {
    if (!output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the output is NULL");
    if (output->stream && fflush(output->stream) != 0)
        note_failure(output, errno);
    if (output->stream && output->owns_stream)
        put_in_place(output);
    return dhi_output_status(output, error);
}

const char *dhm_output_bytes(const dhm_output *output, size_t *size) {
    if (size)
        *size = output ? output->memory.count : 0;
    return output && output->memory.items ? output->memory.items : "";
}

const char *dhm_output_temporary(const dhm_output *output) {
    return output ? output->temporary : NULL;
}

void dhm_output_free(dhm_output *output) {
    if (!output)
        return;
    if (output->stream && output->owns_stream)
        (void)fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->memory.items);
    dhi_arena_free(&output->arena);
    free(output);
}
