#include "call.h"

#include "console.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For steps that should take a moment. */
enum { PATIENCE_SECONDS = 60 };

static void keep_end(char *buffer, size_t capacity, const char *bytes, size_t size) {
    size_t used = strlen(buffer);
    size_t added = size < capacity - 1 ? size : capacity - 1;
    size_t kept = used < capacity - 1 - added ? used : capacity - 1 - added;
    memmove(buffer, buffer + used - kept, kept);
    memcpy(buffer + kept, bytes + size - added, added);
    buffer[kept + added] = '\0';
}

static void complain(call *asked, const char *bytes, size_t size) {
    keep_end(asked->complaint, sizeof asked->complaint, bytes, size);
}

static bool refuse_start(call *asked, const char *what, const char *why) {
    (void)snprintf(asked->complaint, sizeof asked->complaint, "%s%s", what, why);
    return false;
}

static void deliver(call *asked, const char *bytes, size_t size) {
    if (asked->marks_seen > 1) {
        size_t used = strlen(asked->trailer);
        size_t room = sizeof asked->trailer - 1 - used;
        size_t kept = size < room ? size : room;
        memmove(asked->trailer + used, bytes, kept);
        asked->trailer[used + kept] = '\0';
    } else if (asked->marks_seen && asked->on_output) {
        asked->on_output(asked->context, PROCESS_OUT, bytes, size);
    } else {
        text_append(&asked->output, bytes, size);
    }
}

/* The mark's first character does not recur in it, so a failed match never hides a true one. */
static void separate_marks(call *asked, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        if (*bytes == asked->mark[asked->matched]) {
            bytes++;
            if (!asked->mark[++asked->matched]) {
                asked->matched = 0;
                if (++asked->marks_seen == 1)
                    text_free(&asked->output); /* What came before is a login script's. */
            }
        } else if (asked->matched) {
            deliver(asked, asked->mark, asked->matched);
            asked->matched = 0;
        } else {
            const char *next = memchr(bytes, asked->mark[0], (size_t)(end - bytes));
            next = next ? next : end;
            deliver(asked, bytes, (size_t)(next - bytes));
            bytes = next;
        }
    }
}

static void receive(void *context, int stream, const char *bytes, size_t size) {
    call *asked = context;
    if (stream == PROCESS_ERR) {
        complain(asked, bytes, size);
        if (asked->on_output)
            asked->on_output(asked->context, stream, bytes, size);
    } else if (asked->script.size) {
        separate_marks(asked, bytes, size);
    } else {
        text_append(&asked->output, bytes, size);
    }
}

/* The mark is printed in pieces, so that a command that lists processes does not echo it. */
static void add_script(const call *asked, strings *argv) {
    const device *target = asked->device;
    text framed = {.failed = asked->script.failed};
    text_add(&framed, "printf %s %s; trap 'printf %s %s $? \"$dhmap_note\"' EXIT; ",
             "@%s:", target->token, "\"@%s:%s %s\\n\"", target->token);
    text_add(&framed, "%s%s", asked->prelude ? asked->prelude : "", text_string(&asked->script));
    if (target->transport != TRANSPORT_SSH) {
        strings_add_word(argv, target->transport == TRANSPORT_ADB ? "shell" : "-c");
        strings_take(argv, &framed);
        return;
    }
    text for_login_shell = {.failed = framed.failed};
    text_add(&for_login_shell, "sh -c %q", text_string(&framed));
    text_free(&framed);
    strings_take(argv, &for_login_shell);
}

/* A script is shown as the device's shell reads it, without the marks and the second quoting. */
static void show_command(const call *asked, const strings *argv) {
    text line = {0};
    size_t count = argv->count - (asked->script.size != 0);
    for (size_t i = 0; i < count; i++)
        text_add(&line, " %q", argv->items[i]);
    if (asked->script.size)
        text_add(&line, ": %s", text_string(&asked->script));
    if (asked->input)
        text_add(&line, " < %q", asked->input);
    say("+%s", text_string(&line));
    text_free(&line);
}

static bool start_client(call *asked, const strings *argv) {
    if (argv->failed || !argv->count)
        return refuse_start(asked, "out of memory", "");
    if (asked->device->verbose)
        show_command(asked, argv);
    int input = asked->input ? open(asked->input, O_RDONLY | O_CLOEXEC) : -1;
    if (asked->input && input < 0)
        return refuse_start(asked, "", strerror(errno));
    asked->client = (process){.on_output = receive, .context = asked};
    int reason = process_start(&asked->client, argv->items, input);
    if (input >= 0)
        close(input);
    if (reason == ENOENT)
        return refuse_start(asked, argv->items[0],
                            " was not found: install it, or add its folder to PATH");
    if (reason)
        (void)snprintf(asked->complaint, sizeof asked->complaint, "cannot run %s: %s",
                       argv->items[0], strerror(reason));
    return !reason;
}

bool call_start(call *asked) {
    const strings *client = &asked->device->client;
    strings argv = {.failed = client->failed || asked->words.failed || asked->script.failed};
    for (size_t i = 0; i < client->count; i++)
        strings_add_word(&argv, client->items[i]);
    for (size_t i = 0; i < asked->words.count; i++)
        strings_add_word(&argv, asked->words.items[i]);
    if (asked->script.size)
        add_script(asked, &argv);
    (void)snprintf(asked->mark, sizeof asked->mark, "@%s:", asked->device->token);
    asked->interrupted = !asked->uninterruptible && interrupted();
    asked->started = !asked->interrupted && start_client(asked, &argv);
    strings_free(&argv);
    return asked->started;
}

int call_status(const call *asked) {
    if (!asked->script.size)
        return asked->started ? asked->client.status : -1;
    char *end;
    long status = strtol(asked->trailer, &end, 10);
    return end != asked->trailer && *end == ' ' && status >= 0 && status < 512 ? (int)status : -1;
}

bool call_run(call *asked) {
    if (!call_start(asked))
        return false;
    wait_end end =
        process_wait(&asked->client, asked->unlimited ? INFINITY : seconds_now() + PATIENCE_SECONDS,
                     !asked->uninterruptible);
    process_kill(&asked->client);
    asked->interrupted = end == WAIT_INTERRUPTED;
    static const char silence[] = "\n(no answer within a minute)";
    if (end == WAIT_DEADLINE)
        complain(asked, silence, sizeof silence - 1);
    if (asked->output.failed)
        return refuse_start(asked, "out of memory", "");
    return end == WAIT_ENDED && call_status(asked) == 0;
}

/* Makes one line of several, in place. */
static const char *flatten(char *words) {
    char *to = words;
    for (const char *from = words; *from; from++)
        if (!strchr("\r\n\t ", *from))
            *to++ = *from;
        else if (to > words && to[-1] != ' ')
            *to++ = ' ';
    if (to > words && to[-1] == ' ')
        to--;
    *to = '\0';
    return words;
}

bool call_fail(call *asked, const char *format, ...) {
    if (asked->interrupted)
        return false;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* adb's failed transfer, and a login that runs no script, are explained on standard output. */
    if (!asked->marks_seen || !asked->complaint[0])
        complain(asked, text_string(&asked->output), asked->output.size);
    const char *words = flatten(asked->complaint);
    if (words[0])
        return say("%s: %s", message, words);
    return say("%s: %s ended with status %d and gave no reason", message,
               asked->device->client.items[0], asked->client.status);
}

void call_free(call *asked) {
    process_kill(&asked->client);
    text_free(&asked->script);
    text_free(&asked->output);
    strings_free(&asked->words);
}
