/* What a delegate's payload says of its bytes: where its graph and its constants lie, and which of
 * its steps read those and the call's arguments. A backend's reader fills it, and is false where
 * the payload is not of a format that it knows. Failures stay in the payload's cursor. */
#ifndef DHI_EXECUTORCH_PTE_CONTENTS_H
#define DHI_EXECUTORCH_PTE_CONTENTS_H

#include "codec/flat.h"
#include "import/layout.h"

/* In place of a step's position. */
#define DHI_NO_STEP UINT32_MAX         /* nothing reads it */
#define DHI_SOME_STEP (UINT32_MAX - 1) /* the payload does not show which */

/* One step's use of one constant. */
typedef struct dhi_stored {
    dhi_str key; /* its name among the program's named data; empty where it is in the payload */
    uint64_t at, size; /* `at` is a place in the file, for one with no key */
    dhi_byte_kind kind;
    const char *dtype;
    dhi_flat_vector sizes; /* in the payload's graph, 4 bytes each */
    uint32_t step;
} dhi_stored;

/* One step's use of one argument of the call. */
typedef struct dhi_end {
    uint32_t argument, step;
    bool is_result;
} dhi_end;

typedef struct dhi_contents {
    dhi_cursor data;               /* the constants that follow the graph */
    DHI_VEC(dhi_str) steps;        /* their types, as the call's steps in a map are numbered */
    DHI_VEC(dhi_stored) constants; /* by step */
    DHI_VEC(dhi_end) ends;         /* by step */
} dhi_contents;

bool dhi_payload_is_marked(const dhi_cursor *payload, const char *magic);

/* Narrows the cursor to the graph, where it starts with a header of this mark. */
void dhi_payload_skip_header(dhi_cursor *payload, const char *magic);

/* The constants that the header points to. Empty where there is no header. */
dhi_cursor dhi_payload_data(dhi_cursor *payload);

/* Both payloads describe a constant by a table of its offset in `data`, its size and its key. */
dhi_stored dhi_contents_locate(dhi_contents *contents, dhi_flat *graph, dhi_flat_table entry);

/* A program, a weights file and both payloads list sizes alike, at 4 bytes each. */
dhi_shape dhi_pte_keep_shape(dhi_flat *flat, dhi_flat_vector sizes, dhi_arena *arena);

#endif
