/* The combinations of --vary and --vary-from. A combination is a number from 0, and sweep_fill
 * puts its values into a word: with --vary n=1,2, combination 1 makes "-t{n}" into "-t2". */
#ifndef CAPTURE_SWEEP_H
#define CAPTURE_SWEEP_H

#include "cli.h"
#include "text.h"

#include <dhmap/records.h>

enum { SWEEP_MAX_RUNS = 1000000 };

/* The file's rows change slowest, and the last --vary fastest. All zero is ready to be read. */
typedef struct sweep {
    dhm_records *file; /* may be NULL */
    strings names;     /* the file's columns, then each --vary's */
    strings *values;   /* of each --vary */
    size_t list_count;
    size_t count; /* of combinations; 1 where nothing varies */
} sweep;

bool sweep_read(sweep *varied, const cli_words *lists, const char *path);

const char *sweep_value(const sweep *varied, size_t combination, size_t name);

/* Adds `pattern` to the list with each {NAME} replaced. Other braces, and the values, stay as they
 * are. Returns the new item, or NULL when out of memory. */
char *sweep_fill(const sweep *varied, size_t combination, const char *pattern, strings *to);

/* False, after printing why, where something varies but `pattern`, which may be NULL, has a word in
 * braces that nothing fills. */
bool sweep_check(const sweep *varied, const char *pattern);

/* Whether `pattern` has a place for this name. */
bool sweep_uses(const sweep *varied, size_t name, const char *pattern);

/* Adds " (name=value, ...)", or nothing where nothing varies. */
void sweep_describe(const sweep *varied, size_t combination, text *to);

void sweep_free(sweep *varied);

#endif
