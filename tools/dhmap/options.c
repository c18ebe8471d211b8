/* Parses a command's words, and prints its help. */
#include "cli.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The option itself, or at the end of a table the first of the table that continues it. */
static const cli_option *next_named(const cli_option *option) {
    while (option && !option->name)
        option = option->more;
    return option;
}

#define EACH_OPTION(option, options)                                                               \
    for (const cli_option *option = next_named(options); (option);                                 \
         (option) = next_named((option) + 1))

static int print_help(const cli_command *command, const cli_option *options) {
    enum { HELP_COLUMN = 28 };
    printf("%s.\n\nusage: dhmap %s %s\n", command->summary, command->name, command->usage);
    if (command->details)
        printf("\n%s\n", command->details);
    printf("\noptions:\n");
    EACH_OPTION(option, options) {
        int used = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        used += printf("%s %s", option->name, option->value ? option->value : "");
        if (used >= HELP_COLUMN)
            printf("\n");
        printf("%*s%s\n", used < HELP_COLUMN ? HELP_COLUMN - used : HELP_COLUMN, "", option->help);
    }
    printf("%-*s%s\n\nexample:\n  %s\n", HELP_COLUMN, "  -h, --help", "print this help",
           command->example);
    return CLI_YES;
}

/* Returns CLI_GO_ON or an exit status. */
static int append(cli_words *words, const char *word) {
    const char **grown = realloc((void *)words->items, (words->count + 1) * sizeof *grown);
    if (!grown)
        return cli_refuse("out of memory");
    words->items = grown;
    grown[words->count++] = word;
    return CLI_GO_ON;
}

/* `attached` gets the value of "--name=value" or "-ovalue". */
static const cli_option *find_option(const cli_option *options, const char *word,
                                     const char **attached) {
    size_t length = strcspn(word, "=");
    EACH_OPTION(option, options) {
        if (strlen(option->name) == length && strncmp(option->name, word, length) == 0) {
            *attached = word[length] ? word + length + 1 : NULL;
            return option;
        }
        if (option->letter == word[1]) {
            *attached = word[2] ? word + 2 : NULL;
            return option;
        }
    }
    return NULL;
}

static int take_option(const cli_command *command, const cli_option *options, char ***words) {
    const char *word = **words;
    const char *value = NULL;
    const cli_option *option = find_option(options, word, &value);
    if (!option)
        return cli_refuse("%s has no option %s; see 'dhmap %s --help'", command->name, word,
                          command->name);
    if (option->flag) {
        *option->flag = true;
        return value ? cli_refuse("%s takes no value", option->name) : CLI_GO_ON;
    }
    if (!value && !(value = *++*words))
        return cli_refuse("%s needs a value: %s", option->name, option->value);
    if (option->list)
        return append(option->list, value);
    if (*option->text)
        return cli_refuse("%s is given twice", option->name);
    *option->text = value;
    return CLI_GO_ON;
}

int cli_parse(const cli_command *command, char **argv, const cli_option *options,
              cli_words *operands, size_t least, size_t most) {
    bool only_operands = false;
    for (; *argv; argv++) {
        const char *word = *argv;
        int status = CLI_GO_ON;
        if (only_operands || word[0] != '-' || !word[1])
            status = append(operands, word);
        else if (strcmp(word, "--") == 0)
            only_operands = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            status = print_help(command, options);
        else
            status = take_option(command, options, &argv);
        if (status != CLI_GO_ON)
            return status;
    }
    if (operands->count > most)
        return cli_refuse("%s does not expect %s; see 'dhmap %s --help'", command->name,
                          operands->items[most], command->name);
    if (operands->count < least)
        return cli_refuse("usage: dhmap %s %s", command->name, command->usage);
    return CLI_GO_ON;
}

bool cli_number(const char *option, const char *text, uint64_t most, uint64_t *value) {
    if (!text)
        return true;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    if (text[0] && !text[strspn(text, "0123456789")] && !errno && *value <= most)
        return true;
    cli_refuse("%s takes a whole number from 0 to %" PRIu64 ", not '%s'", option, most, text);
    return false;
}

bool cli_percentage(const char *option, const char *text, double *value) {
    if (!text)
        return true;
    char *end;
    *value = strtod(text, &end);
    if (end != text && (!*end || strcmp(end, "%") == 0) && isfinite(*value) && *value >= 0)
        return true;
    cli_refuse("%s takes a percentage such as 5, not '%s'", option, text);
    return false;
}

bool cli_choice(const char *option, const char *text, const char *(*name_at)(size_t),
                size_t *position) {
    char choices[256] = "";
    for (size_t i = 0; text && name_at(i); i++) {
        if (strcmp(text, name_at(i)) == 0) {
            if (position)
                *position = i;
            return true;
        }
        size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", name_at(i));
    }
    if (text)
        cli_refuse("%s takes one of %s, not '%s'", option, choices, text);
    return !text;
}

const char *cli_table_or_json(size_t position) {
    return position == 0 ? "table" : position == 1 ? "json" : NULL;
}

const char *cli_view_name(size_t position) {
    return dhm_by_name((dhm_by)position);
}

bool cli_is(const char *text, const char *word) {
    return text && strcmp(text, word) == 0;
}
