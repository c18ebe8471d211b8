#include "cli.h"

#include <dhmap/inspect.h>

#include <stdlib.h>
#include <string.h>

typedef struct request {
    const char *id, *handle, *line, *instruction, *program, *format;
    dhm_query query;
} request;

/* A shell hides whether 3 or "3" was meant, so both match unless quotes reach us. */
static void read_id(char *text, dhm_query *query) {
    size_t length = strlen(text);
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    if (quoted)
        text[length - 1] = '\0';
    char *end;
    long long number = strtoll(text, &end, 10);
    char spelling[32];
    (void)snprintf(spelling, sizeof spelling, "%lld", number);
    query->id = strcmp(spelling, text) == 0 ? dhm_id_integer(number) : dhm_id_string(text + quoted);
    query->any_id_type = !quoted;
}

static bool read_line(char *text, dhm_query *query) {
    char *colon = strrchr(text, ':');
    uint64_t line = 0;
    if (!colon || colon == text) {
        cli_refuse("--line takes FILE:N, not '%s'", text);
        return false;
    }
    *colon = '\0';
    query->file = text;
    bool read = cli_number("the N of --line", colon + 1, UINT32_MAX, &line);
    query->line = (uint32_t)line;
    return read;
}

static bool read_query(request *wanted) {
    dhm_query *query = &wanted->query;
    uint64_t handle = 0;
    uint64_t instruction = 0;
    int subjects = !!wanted->id + !!wanted->handle + !!query->module + !!wanted->line;
    if (subjects > 1 || (!subjects && !wanted->instruction)) {
        cli_refuse(
            "lookup takes one of --id, --handle, --module and --line, or --instruction alone");
        return false;
    }
    if (!cli_number("--handle", wanted->handle, UINT32_MAX - 1, &handle) ||
        !cli_number("--instruction", wanted->instruction, UINT32_MAX - 1, &instruction) ||
        !cli_choice("--format", wanted->format, cli_table_or_json, NULL))
        return false;
    query->has_handle = wanted->handle != NULL;
    query->handle = (dhm_handle)handle;
    query->has_instruction = wanted->instruction != NULL;
    query->instruction = (uint32_t)instruction;
    if (wanted->id) /* argv is ours to change */
        read_id((char *)wanted->id, query);
    return !wanted->line || read_line((char *)wanted->line, query);
}

static int look_up(const char *source, const request *wanted) {
    dhm_map *map = cli_open_map(source, wanted->program, false, false);
    dhm_output *output = map ? cli_open_output(NULL) : NULL;
    dhm_error error;
    size_t found = 0;
    int status = CLI_BAD;
    if (output)
        status = cli_close_output(
            output, dhm_map_lookup(map, &wanted->query, wanted->format, output, &found, &error),
            &error);
    dhm_map_free(map);
    if (status != CLI_YES || found)
        return status;
    cli_note("nothing in %s matches", source);
    return CLI_NO;
}

static int run(const cli_command *command, char **argv) {
    request wanted = {.query.size = sizeof wanted.query};
    const cli_option options[] = {
        {"--id", "ID", "a delegate's identifier; '\"3\"' is only the text", .text = &wanted.id},
        {"--handle", "N", "a debug handle", .text = &wanted.handle},
        {"--module", "PATH", "a module, with its submodules; * ? and [] are patterns",
         .text = &wanted.query.module},
        {"--line", "FILE:N", "a line in any of an op's frames", .text = &wanted.line},
        {"--method", "M", "search this method only", .text = &wanted.query.method},
        {"--instruction", "N", "alone, its source ops; otherwise, search it only",
         .text = &wanted.instruction},
        {"--program", "P", "join the map with its program first", .text = &wanted.program},
        {"--format", "F", "table (the default) or json", .text = &wanted.format},
        {0},
    };
    cli_words operands = {0};
    int status = cli_parse(command, argv, options, &operands, 1, 1);
    if (status == CLI_GO_ON)
        status = read_query(&wanted) ? look_up(operands.items[0], &wanted) : CLI_BAD;
    free((void *)operands.items);
    return status;
}

const cli_command cli_lookup = {
    "lookup",
    "Find the source ops of an identifier or instruction, or what runs an op",
    "MAP (--id ID | --handle N | --module PATH | --line FILE:N | --instruction N) [options]",
    "Exits with 1 where nothing matches.",
    "dhmap lookup model.pte.dhmap --line model.py:15",
    run,
};
