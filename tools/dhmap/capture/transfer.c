/* adb has commands that copy a file. Elsewhere `cat` does, which unlike scp needs no second client,
 * no subsystem on the device, and no third kind of quoting. */
#include "transfer.h"

#include "call.h"
#include "console.h"
#include "paths.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* adb would take a leading hyphen for an option. */
static void add_local_path(strings *words, const char *path) {
    text word = {0};
    text_add(&word, "%s%s", path[0] == '-' ? "./" : "", path);
    strings_take(words, &word);
}

static bool push_file(const device *target, const char *path, const char *remote, mode_t mode) {
    call push = {.device = target, .unlimited = true};
    if (target->transport == TRANSPORT_ADB) {
        strings_add_word(&push.words, "push");
        add_local_path(&push.words, path);
        strings_add_word(&push.words, remote);
    } else {
        push.input = path;
        text_add(&push.script, "cat >%q", remote);
        if (mode & S_IXUSR)
            text_add(&push.script, " && chmod u+x %q", remote);
    }
    bool pushed = call_run(&push) || call_fail(&push, "cannot push %s", path);
    call_free(&push);
    return pushed;
}

static bool push_into(const device *target, const char *path, const char *remote_folder);

static bool list_folder(const char *path, strings *entries) {
    DIR *folder = opendir(path);
    if (!folder)
        return say("cannot push %s: %s", path, strerror(errno));
    const struct dirent *entry;
    while ((errno = 0, entry = readdir(folder))) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        text child = {0};
        text_add(&child, "%s/%s", path, entry->d_name);
        strings_take(entries, &child);
    }
    int reason = errno;
    closedir(folder);
    return reason ? say("cannot push %s: %s", path, strerror(reason)) : had_memory(entries->failed);
}

static bool push_folder(const device *target, const char *path, const char *remote) {
    call making = {.device = target};
    text_add(&making.script, "mkdir %q", remote);
    strings entries = {0};
    bool pushed = (call_run(&making) || call_fail(&making, "cannot push %s", path)) &&
                  list_folder(path, &entries);
    call_free(&making);
    for (size_t i = 0; pushed && i < entries.count; i++)
        pushed = push_into(target, entries.items[i], remote);
    strings_free(&entries);
    return pushed;
}

/* Links are followed. A loop of them ends in the system's own error. */
static bool push_into(const device *target, const char *path, const char *remote_folder) {
    struct stat about;
    if (stat(path, &about) != 0)
        return say("cannot push %s: %s", path, strerror(errno));
    if (!S_ISDIR(about.st_mode) && !S_ISREG(about.st_mode))
        return say("cannot push %s: it is neither a file nor a folder", path);
    text remote = {0};
    text_add(&remote, "%s/%s", remote_folder, base_name(path));
    bool pushed = had_memory(remote.failed) &&
                  (S_ISDIR(about.st_mode) ? push_folder(target, path, remote.bytes)
                                          : push_file(target, path, remote.bytes, about.st_mode));
    text_free(&remote);
    return pushed;
}

bool transfer_push(const device *target, const char *path) {
    return push_into(target, path, text_string(&target->directory));
}

static void write_download(void *file, int stream, const char *bytes, size_t size) {
    if (stream == PROCESS_OUT)
        (void)fwrite(bytes, 1, size, file); /* the stream remembers a failure */
}

static bool download(const device *target, const char *name, const char *path) {
    text remote = {0};
    text_add(&remote, "%s/%s", text_string(&target->directory), name);
    call pull = {.device = target, .unlimited = true, .script.failed = remote.failed};
    FILE *file = NULL;
    if (target->transport == TRANSPORT_ADB) {
        strings_add_word(&pull.words, "pull");
        strings_add_word(&pull.words, text_string(&remote));
        add_local_path(&pull.words, path);
    } else {
        pull.context = file = fopen(path, "wbx");
        pull.on_output = write_download;
        text_add(&pull.script, "cat %q", text_string(&remote));
    }
    bool written = file || !pull.on_output;
    bool pulled = written && (call_run(&pull) || call_fail(&pull, "cannot pull %s", name));
    if (file) {
        written = fflush(file) == 0 && !ferror(file);
        written = fclose(file) == 0 && written;
    }
    if (!written)
        say("cannot pull %s: cannot write %s: %s", name, path, strerror(errno));
    call_free(&pull);
    text_free(&remote);
    return pulled && written;
}

static bool pull_file(const device *target, const char *name, const char *path) {
    size_t folder_size = (size_t)(base_name(path) - path);
    text partial = {0};
    text_append(&partial, path, folder_size);
    text_add(&partial, ".dhmap-%s.part", target->token);
    bool pulled =
        had_memory(partial.failed) && make_folders(path, folder_size) &&
        download(target, name, partial.bytes) &&
        (rename(partial.bytes, path) == 0 || say("%s: cannot write it: %s", path, strerror(errno)));
    if (!pulled && !partial.failed)
        unlink(partial.bytes);
    text_free(&partial);
    return pulled;
}

/* `listed` is a name that the device gave, so it is not trusted to lie within `name`. */
static bool pull_listed(const device *target, const char *name, const char *listed,
                        const char *folder, const strings *inputs, strings *pulled) {
    if (strncmp(listed, "./", 2) != 0 || !lies_in(listed + 2, name) || !stays_within(listed))
        return say("cannot pull %s: the device lists %s in it", name, listed);
    text path = {0};
    text_add(&path, "%s/%s", folder, listed + 2);
    bool done = had_memory(path.failed);
    if (done && !strings_have(pulled, path.bytes))
        done = spares_inputs(path.bytes, inputs) && pull_file(target, listed + 2, path.bytes) &&
               had_memory(!strings_take(pulled, &path));
    text_free(&path);
    return done;
}

bool transfer_pull(const device *target, const char *name, const char *folder,
                   const strings *inputs, strings *pulled) {
    call listing = {.device = target};
    text_add(
        &listing.script,
        "cd %q && set -- ./%q && if [ -d \"$1\" ]; then find -H \"$1\" -type f -print0; "
        "elif [ -f \"$1\" ]; then printf %s \"$1\"; "
        "else ls -dL \"$1\" >/dev/null && echo it is neither a file nor a folder >&2; false; fi",
        text_string(&target->directory), name, "'%s\\0'");
    bool listed = call_run(&listing) || call_fail(&listing, "cannot pull %s", name);
    bool all = listed;
    const char *names = text_string(&listing.output);
    for (size_t at = 0; listed && at < listing.output.size; at += strlen(names + at) + 1)
        all &= pull_listed(target, name, names + at, folder, inputs, pulled);
    call_free(&listing);
    return all;
}

bool transfer_remove(const device *target, const strings *names) {
    if (!names->count)
        return had_memory(names->failed);
    call removal = {.device = target, .script.failed = names->failed};
    text_add(&removal.script, "cd -P %q || exit; dhmap_top=$PWD; for dhmap_name in",
             text_string(&target->directory));
    for (size_t i = 0; i < names->count; i++)
        text_add(&removal.script, " ./%q", names->items[i]);
    text_add(&removal.script,
             "; do (cd -P \"${dhmap_name%/*}\" 2>/dev/null || exit 0; case $PWD/ in "
             "\"$dhmap_top\"/*) rm -rf \"./${dhmap_name##*/}\";; esac) || exit; done");
    bool removed = call_run(&removal) || call_fail(&removal, "cannot clear the last run's files");
    call_free(&removal);
    return removed;
}
