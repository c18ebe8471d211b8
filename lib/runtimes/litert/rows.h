/* One line of a table that LiteRT's benchmark tool or library prints, as text or as CSV. Try each
 * line as a header first; the header that is found then says how to read the rows under it. */
#ifndef DHI_LITERT_ROWS_H
#define DHI_LITERT_ROWS_H

#include "base/text.h"

typedef struct dhi_litert_header {
    const char *separator; /* " " stands for any run of blanks */
    bool has_start, has_calls;
    dhi_str prefix; /* what a log put before it */
} dhi_litert_header;

typedef enum dhi_litert_kind {
    DHI_LITERT_OPERATOR,  /* "[tensors]:node", or "[Builtin]:node" */
    DHI_LITERT_PARTITION, /* the same, where the node is a delegate's */
    DHI_LITERT_DELEGATED, /* "Delegate/type:n", or "[Delegate]:n" */
    DHI_LITERT_FRAMEWORK  /* "AllocateTensors/0" */
} dhi_litert_kind;

typedef struct dhi_litert_row {
    dhi_litert_kind kind;
    dhi_str type, name;
    uint64_t time; /* of one inference, in nanoseconds */
    uint32_t calls;
    uint32_t index;   /* the number that ends its name, or UINT32_MAX */
    uint64_t share;   /* of the table's time, in thousandths of a percent */
    uint64_t covered; /* the cumulative percentage, or 100 where it is no number */
    bool decimal_comma;
    bool is_librarys; /* named as in the library's own summary, and not as by the benchmark */
} dhi_litert_row;

/* False where the line is not the header of a table of nodes. */
bool dhi_litert_read_header(dhi_str line, dhi_litert_header *header);

typedef enum dhi_litert_line { DHI_LITERT_TEXT, DHI_LITERT_BROKEN, DHI_LITERT_ROW } dhi_litert_line;

dhi_litert_line dhi_litert_read_row(dhi_str line, const dhi_litert_header *header,
                                    dhi_litert_row *row);

/* Whether a node of this type is a delegate's. */
bool dhi_litert_is_delegate(dhi_str type);

/* Splits "[tensors]:node". False for any other name. */
bool dhi_litert_split_name(dhi_str name, dhi_str *tensors, dhi_str *node);

/* Takes the next source name off a list of tensors: commas part tensors, and semicolons the names
 * that were fused into one. */
bool dhi_litert_next_source(dhi_str *tensors, dhi_str *source);

#endif
