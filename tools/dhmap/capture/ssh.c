/* Turns ssh://[USER@]HOST[:PORT] into the ssh client's words. */
#include "console.h"
#include "device.h"

#include <stdlib.h>
#include <string.h>

typedef struct location {
    const char *user, *host, *port; /* the first and last may be NULL */
} location;

/* Splits the address in place. An IPv6 address is in brackets. */
static bool parse_address(char *address, location *where) {
    size_t size = strlen(address);
    if (size && address[size - 1] == '/')
        address[size - 1] = '\0';
    char *at = strrchr(address, '@');
    char *host = at ? at + 1 : address;
    bool bracketed = host[0] == '[';
    host += bracketed;
    char *end = host + strcspn(host, bracketed ? "]" : ":");
    if (strchr(address, '/') || (bracketed && !*end))
        return false;
    char *after = end + bracketed;
    if (*after && (*after != ':' || !after[1] || after[1 + strspn(after + 1, "0123456789")]))
        return false;
    *where = (location){at ? address : NULL, host, *after ? after + 1 : NULL};
    *end = '\0';
    if (at)
        *at = '\0';
    /* The client would take a leading hyphen for an option. */
    return host[0] && host[0] != '-' && address[0] && address[0] != '-';
}

static void add_pair(device *target, const char *flag, const char *value) {
    strings_add_word(&target->client, flag);
    strings_add_word(&target->client, value);
}

static void add_words(device *target, const location *where, const cli_words *options) {
    /* There is no terminal to ask for a password on, and a dead link must not hang the capture. */
    static const char *const defaults[] = {"BatchMode=yes", "ServerAliveInterval=15"};
    add_pair(target, "ssh", "-T");
    /* The client goes by the first value that it is given for an option. */
    for (size_t i = 0; i < options->count; i++)
        add_pair(target, "-o", options->items[i]);
    for (size_t i = 0; i < CLI_COUNT(defaults); i++)
        add_pair(target, "-o", defaults[i]);
    if (where->port)
        add_pair(target, "-p", where->port);
    text destination = {0};
    if (where->user)
        text_add(&destination, "%s@", where->user);
    text_add(&destination, "%s", where->host);
    strings_take(&target->client, &destination);
}

bool ssh_open(device *target, const char *address, const cli_words *options) {
    target->transport = TRANSPORT_SSH;
    char *copy = strdup(address);
    if (!copy)
        return say("out of memory");
    location where = {0};
    bool parsed = parse_address(copy, &where);
    if (parsed)
        add_words(target, &where, options);
    free(copy);
    return parsed || say("--device takes ssh://[USER@]HOST[:PORT], not 'ssh://%s'", address);
}
