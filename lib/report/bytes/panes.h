/* The panes of size and of memory, for any page.
 *
 * The page has a <main>, lists `bytes_pane_scripts` among its scripts, and makes this call right
 * after the last byte of its own data. The panes then add themselves. */
#ifndef DHI_REPORT_BYTES_PANES_H
#define DHI_REPORT_BYTES_PANES_H

#include <dhmap/memory.h>
#include <dhmap/report.h>

/* Either `size` or `memory` may be NULL, and with neither nothing is written. Of the options, only
 * those that find source files are used. */
dhm_status dhi_write_byte_panes(const dhm_size *size, const dhm_memory *memory,
                                const dhm_report_options *options, dhm_output *output,
                                dhm_error *error);

#endif
