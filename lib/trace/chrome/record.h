/* One element of a Chrome trace's event array, with its values still as text.
 *
 * The reader parses millions of these, so it keeps only the fields below, as slices of the file.
 * Use one dhi_chrome_layout for all the records of an array. */
#ifndef DHI_TRACE_CHROME_RECORD_H
#define DHI_TRACE_CHROME_RECORD_H

#include "codec/json.h"

typedef enum dhi_chrome_field {
    DHI_CHROME_PHASE,
    DHI_CHROME_NAME,
    DHI_CHROME_CATEGORY,
    DHI_CHROME_PROCESS,
    DHI_CHROME_THREAD,
    DHI_CHROME_START,
    DHI_CHROME_DURATION,
    DHI_CHROME_ARGUMENTS, /* the whole object, unparsed: few events' arguments matter */
    DHI_CHROME_FIELDS
} dhi_chrome_field;

typedef struct dhi_chrome_record {
    dhi_str fields[DHI_CHROME_FIELDS]; /* absent where the event lacks one */
    size_t at;
    bool conflicts; /* a key comes twice with different values, of which the last is kept */
} dhi_chrome_record;

/* The keys of the previous event, which the next one nearly always repeats. Start from zero. */
typedef struct dhi_chrome_layout {
    struct {
        dhi_str text;
        dhi_chrome_field field;
    } keys[16];
} dhi_chrome_layout;

/* False on a failure, which stops the cursor. */
bool dhi_chrome_read_record(dhi_json *json, dhi_chrome_layout *layout, dhi_chrome_record *record);

/* The record's argument called `name`; absent where there is none, or it is no string or number.
 * `is_string` may be NULL. The text lives as long as the other strings of `json`. */
dhi_str dhi_chrome_argument(dhi_json *json, const dhi_chrome_record *record, const char *name,
                            bool *is_string);

/* A reader that stands at the argument called `name`, of any type, or else at its end. Its failures
 * are its own and are not reported. Release it with dhi_json_release. */
dhi_json dhi_chrome_seek_argument(dhi_json *json, const dhi_chrome_record *record,
                                  const char *name);

#endif
