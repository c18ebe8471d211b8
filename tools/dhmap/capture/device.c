#include "device.h"

#include "call.h"
#include "console.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static bool choose_token(device *target) {
    uint64_t random = 0;
    FILE *source = fopen("/dev/urandom", "rb");
    bool drawn = source && fread(&random, sizeof random, 1, source) == 1;
    int reason = errno;
    if (source)
        (void)fclose(source);
    (void)snprintf(target->token, sizeof target->token, "%016" PRIx64, random);
    return drawn || say("cannot read /dev/urandom: %s", strerror(reason));
}

static bool choose_transport(device *target, const char *name, const cli_words *ssh_options) {
    if (strncmp(name, "ssh://", 6) == 0)
        return ssh_open(target, name + 6, ssh_options);
    if (ssh_options->count)
        return say("--ssh-option is for --device ssh://HOST, not %s", name);
    if (strcmp(name, "adb") == 0)
        return adb_open(target, NULL);
    if (strncmp(name, "adb:", 4) == 0 && name[4])
        return adb_open(target, name + 4);
    if (strcmp(name, "local") != 0)
        return say("--device takes local, adb, adb:SERIAL or ssh://HOST, not '%s'", name);
    target->transport = TRANSPORT_LOCAL;
    strings_add_word(&target->client, "/bin/sh");
    return true;
}

bool device_open(device *target, const char *name, const cli_words *ssh_options) {
    return choose_token(target) && choose_transport(target, name, ssh_options) &&
           had_memory(target->client.failed);
}

/* The answer is "y" or "n", for taskset, and then the parent's absolute path on a line. */
static bool adopt_answer(device *target, const char *parent, const text *answer) {
    const char *said = text_string(answer);
    size_t size = strlen(said);
    if (size < 3 || said[1] != '/' || said[size - 1] != '\n')
        return say("the device's shell gave '%s' in place of a path", said);
    target->has_taskset = said[0] == 'y';
    if (parent && parent[0] == '/')
        text_add(&target->directory, "%s", parent);
    else
        text_append(&target->directory, said + 1, size - 2);
    bool has_slash =
        target->directory.size && target->directory.bytes[target->directory.size - 1] == '/';
    text_add(&target->directory, "%sdhmap-%s", has_slash ? "" : "/", target->token);
    return had_memory(target->directory.failed);
}

static bool choose_directory(device *target, const char *parent) {
    call probe = {.device = target};
    text_add(&probe.script, "command -v taskset >/dev/null && printf y || printf n; ");
    if (parent)
        text_add(&probe.script, "cd %s%q && pwd", parent[0] == '/' ? "" : "./", parent);
    else
        text_add(&probe.script, "cd \"${TMPDIR:-/tmp}\" && pwd");
    bool chosen = false;
    if (call_run(&probe))
        chosen = adopt_answer(target, parent, &probe.output);
    else if (call_status(&probe) < 0)
        call_fail(&probe, "cannot reach the device");
    else
        call_fail(&probe, "cannot use %s on the device (--directory chooses another)",
                  parent ? parent : "the temporary directory");
    call_free(&probe);
    return chosen;
}

bool device_make_directory(device *target, const char *parent) {
    if (!parent && target->transport == TRANSPORT_ADB)
        parent = "/data/local/tmp";
    cli_progress_show("connecting");
    if (!choose_directory(target, parent))
        return false;
    /* Without -p, success proves that the directory is new. An interrupt has to wait for that. */
    const char *path = text_string(&target->directory);
    call making = {.device = target, .uninterruptible = true};
    text_add(&making.script, "mkdir -m 700 %q", path);
    target->owns_directory = call_run(&making) || call_fail(&making, "cannot make %s", path);
    call_free(&making);
    return target->owns_directory;
}

static bool remove_directory(device *target) {
    const char *path = text_string(&target->directory);
    call removal = {.device = target, .uninterruptible = true};
    text_add(&removal.script,
             "rm -rf %q 2>/dev/null || { find %q -type d -exec chmod u+rwx {} ';'; rm -rf %q; }",
             path, path, path);
    cli_progress_show("cleaning up");
    bool removed = call_run(&removal) ||
                   call_fail(&removal, "cannot remove %s, which is left on the device", path);
    call_free(&removal);
    return removed;
}

bool device_close(device *target, bool keep) {
    bool closed = !target->owns_directory || keep || remove_directory(target);
    if (target->owns_directory && keep)
        say("kept on the device: %s", text_string(&target->directory));
    cli_progress_end();
    strings_free(&target->client);
    text_free(&target->directory);
    return closed;
}
