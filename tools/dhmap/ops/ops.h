/* What the subcommands of `dhmap ops` share. Each is a cli_command that ops.c dispatches to, and
 * opens its lists with ops_open. */
#ifndef OPS_H
#define OPS_H

#include "../cli.h"

#include <dhmap/oplist.h>

extern const cli_command ops_diff, ops_has, ops_list, ops_merge, ops_why;

/* The row of --legacy-flags, whose value ops_open takes. */
cli_option ops_legacy_option(const char **flags);

/* Opens a list, a program or a map, and prints its warnings. NULL after printing an error. */
dhm_oplist *ops_open(const char *path, const char *legacy_flags);

#endif
