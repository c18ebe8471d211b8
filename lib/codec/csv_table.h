/* dhm_records: a small table of text with named columns, which is read from CSV and printed as
 * CSV. */
#ifndef DHI_CODEC_CSV_TABLE_H
#define DHI_CODEC_CSV_TABLE_H

#include "base/input.h"

#include <dhmap/records.h>

/* Reads an open file into a new, empty table. Close the input even after a failure. */
dhm_status dhi_records_fill(dhm_records *records, dhi_input *input, dhm_error *error);

#endif
