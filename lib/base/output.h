/* Formatted writes to a dhm_output, for the renderers.
 *
 * No write returns a status. The output remembers its first failure and drops what follows, so a
 * renderer writes everything and then returns dhi_output_status. */
#ifndef DHI_BASE_OUTPUT_H
#define DHI_BASE_OUTPUT_H

#include "base/error.h"
#include "base/text.h"

#include <dhmap/output.h>

typedef struct dhi_screen {
    size_t columns, rows; /* as dhm_output_set_screen was told */
} dhi_screen;

dhi_screen dhi_output_screen(const dhm_output *output);

/* Neither escapes anything: send users' text through dhm_output_text or a format's own quoting.
 * Spell reals with base/number.h, since %f follows the locale. */
void dhi_puts(dhm_output *output, const char *text);
void dhi_printf(dhm_output *output, const char *format, ...) DHI_PRINTF(2, 3);

/* dhm_output_text for a slice. */
void dhi_write_escaped(dhm_output *output, dhi_str text);

/* Remembers that a renderer ran out of memory, so that the output is never taken for whole. */
void dhi_output_no_memory(dhm_output *output);

/* The first failure so far, so that a long loop can stop early. */
dhm_status dhi_output_status(const dhm_output *output, dhm_error *error);

#endif
