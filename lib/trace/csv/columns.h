/* Finds the header of a table of times, and what its columns mean.
 *
 * Each title is reduced to a key and a unit, and the key is looked up in a list of common ones:
 * "Avg. Time (ms)" is "avgtime" in milliseconds, and so a mean duration. Where two columns could
 * serve, the key that is listed first wins, and the other is kept as its `rival` for a warning. */
#ifndef DHI_TRACE_CSV_COLUMNS_H
#define DHI_TRACE_CSV_COLUMNS_H

#include "trace/trace.h"

typedef enum dhi_column_role {
    DHI_COLUMN_ID,
    DHI_COLUMN_DURATION,
    DHI_COLUMN_START,
    DHI_COLUMN_END,
    DHI_COLUMN_CALLS,
    DHI_COLUMN_RUN,
    DHI_COLUMN_DEVICE,
    DHI_COLUMN_THREAD,
    DHI_COLUMN_UNIT,        /* of each row's times */
    DHI_COLUMN_LABEL,       /* names beside identifiers that are numbers */
    DHI_COLUMN_INSTRUCTION, /* the delegate call whose identifiers these are */
    DHI_COLUMN_ESTIMATE,
    DHI_COLUMN_ROLES
} dhi_column_role;

typedef struct dhi_time_unit {
    const char *name; /* as --tick-unit spells it */
    dhm_unit unit;
    int shift; /* the power of ten that turns it into `unit` */
} dhi_time_unit;

/* What one cell of the duration column holds. */
typedef enum dhi_cell_holds { DHI_HOLDS_ONE, DHI_HOLDS_MEAN, DHI_HOLDS_TOTAL } dhi_cell_holds;

typedef struct dhi_header_column {
    size_t position; /* DHI_NOWHERE where the table has none */
    dhi_str title;
    const dhi_time_unit *unit; /* NULL where the title states none */
    dhi_cell_holds holds;
    size_t rank;      /* lower is a surer sign of the role */
    dhi_str rival;    /* the title of another column that could serve */
    bool is_unlikely; /* by the cell under its title, so any other column serves better */
    bool holds_names; /* that cell is a word */
    bool repeated;    /* another column has the very same title */
} dhi_header_column;

typedef struct dhi_header {
    dhi_str line;
    char separator;
    dhi_header_column columns[DHI_COLUMN_ROLES];
} dhi_header;

/* Moves the cursor to the first line that names an identifier and a time, as the options or common
 * titles spell them. False where there is none. Allocates nothing. */
bool dhi_header_find(dhi_cursor *cursor, const dhm_profile_options *options, dhi_header *header);

/* The first line that looks like the header of any table of numbers; its data is NULL for none. */
dhi_str dhi_header_guess(dhi_cursor cursor);

/* Whether the cell is empty, or says in so many letters that it has no value. */
bool dhi_cell_is_missing(dhi_str cell);

/* NULL for a word that is no unit of time. */
const dhi_time_unit *dhi_time_unit_named(const char *word);

/* The unit where the cell holds nothing else, as in "(ms)"; otherwise NULL. */
const dhi_time_unit *dhi_time_unit_in(dhi_str cell);

/* Takes the unit off the end of a cell such as "3.5 ms". NULL where it has none. */
const dhi_time_unit *dhi_take_time_unit(dhi_str *cell);

/* Whether the column tells threads apart by the numbers that a system gave them. */
bool dhi_holds_thread_ids(const dhi_header_column *column);

static inline bool dhi_header_has(const dhi_header *header, dhi_column_role role) {
    return header->columns[role].position != DHI_NOWHERE;
}

#endif
