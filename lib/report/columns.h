/* The table of columns: what a report says of each row, in the table, in CSV and in JSON alike.
 *
 * A column's accessor gives a dhi_field, and each format knows how to spell every type of field. So
 * a new column is one row at the end of the table in columns.c, and its accessor. */
#ifndef DHI_REPORT_COLUMNS_H
#define DHI_REPORT_COLUMNS_H

#include "base/emit.h"
#include "codec/csv_write.h"
#include "report/grid.h"
#include "view/noise.h"

/* What one line of output is about. In a list of events there is only `what`. */
typedef struct dhi_subject {
    const dhm_attribution *what;
    const dhm_view *view;
    const dhi_row *row;
    const dhi_noise *noise; /* NULL where it was not measured */
} dhi_subject;

typedef enum dhi_field_type {
    DHI_FIELD_NULL,   /* an empty cell, and null in JSON */
    DHI_FIELD_ABSENT, /* likewise, but JSON leaves the key out */
    DHI_FIELD_TEXT,
    DHI_FIELD_OPS, /* text that the table shortens */
    DHI_FIELD_FLAG,
    DHI_FIELD_WHOLE,
    DHI_FIELD_REAL,
    DHI_FIELD_AMOUNT,   /* a real in the subject's unit, which the table spells as "74.5 us" */
    DHI_FIELD_ESTIMATE, /* an amount that the table marks as modelled */
    DHI_FIELD_SHARE,    /* a real, out of `out_of` */
    DHI_FIELD_COUNT,    /* a real of what `text` names, which the table spells as "236 MFLOP" */
    DHI_FIELD_MATCH,    /* the rest are parts of the subject, and hold no value of their own */
    DHI_FIELD_HANDLES,
    DHI_FIELD_SERVES,
    DHI_FIELD_NODE_NAMES,
    DHI_FIELD_NODE_OPS,
    DHI_FIELD_MEMBERS,
    DHI_FIELD_ACCOUNTED,
    DHI_FIELD_QUANTILES,
    DHI_FIELD_KERNELS,
    DHI_FIELD_SHAPE
} dhi_field_type;

typedef struct dhi_field {
    dhi_field_type type;
    const char *text; /* may be NULL; it lives as long as the view */
    uint64_t whole;
    double real, out_of;
} dhi_field;

/* Where a column appears. */
enum {
    DHI_IN_TABLE = 1 << 0,
    DHI_IN_CSV = 1 << 1,
    DHI_IN_JSON = 1 << 2,
    DHI_IN_EVENTS = 1 << 3 /* also in the CSV or JSON list of events, so it reads only `what` */
};

typedef struct dhi_report_column {
    const char *key; /* in CSV and JSON */
    unsigned places;
    dhi_field (*get)(const dhi_subject *of);
    dhi_column shown; /* in the table; with no title, it takes the view's */
    unsigned needs;   /* the traits that a view must have for the table to show it */
} dhi_report_column;

/* The column after `previous`, or the first after NULL, that has all of `places`. NULL at the end.
 */
const dhi_report_column *dhi_next_column(const dhi_report_column *previous, unsigned places);

#define DHI_EACH_COLUMN(column, places)                                                            \
    for (const dhi_report_column *column = dhi_next_column(NULL, places); column;                  \
         column = dhi_next_column(column, places))

/* fields.c: each adds the field to its format. */
void dhi_grid_field(dhi_grid *grid, const dhi_subject *of, dhi_field field);
void dhi_cell_field(dhi_cells *cells, const dhi_subject *of, dhi_field field);
void dhi_emit_field(dhi_emit *emit, cJSON *object, const char *key, const dhi_subject *of,
                    dhi_field field);

#endif
