/* Numbers to and from text, exactly and whatever the locale.
 *
 * Use these in place of strtod and "%f", which follow the caller's locale and lose digits of
 * large timestamps. A parser takes the whole of its text or is false. A formatter returns the
 * buffer that it was given. */
#ifndef DHI_BASE_NUMBER_H
#define DHI_BASE_NUMBER_H

#include "base/text.h"

/* Reads the whole of `text` as an optional sign and decimal digits. */
bool dhi_parse_integer(dhi_str text, int64_t *value);

/* Likewise, but only the spelling that printing gives: not "+3", "03" or "-0". */
bool dhi_parse_canonical(dhi_str text, int64_t *value);

/* Reads the whole of a decimal such as "-1.5e3", multiplies it by ten to the `shift`, and rounds.
 * No digit passes through a double, so 64-bit timestamps survive. False where the text is no number
 * or the magnitude needs more than 64 bits. */
bool dhi_parse_scaled(dhi_str text, int shift, uint64_t *magnitude, bool *negative);

enum { DHI_NUMBER_SIZE = 48 };

/* Spells `value` with a point and exactly `decimals` (at most 9) digits after it. */
const char *dhi_format_fixed(double value, int decimals, char text[DHI_NUMBER_SIZE]);

/* Spells `value` to three decimals, less trailing zeros. */
const char *dhi_format_real(double value, char text[DHI_NUMBER_SIZE]);

/* Sums of times stop at the largest value rather than wrap. */
static inline uint64_t dhi_add_capped(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

#endif
