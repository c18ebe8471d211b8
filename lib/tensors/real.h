/* Reals of any magnitude to and from text, whatever the locale. A scale or an error is often far
 * smaller than the decimals of base/number.h can show. */
#ifndef DHI_TENSORS_REAL_H
#define DHI_TENSORS_REAL_H

#include "base/number.h"

/* Reads the whole of a decimal from about 1e-50 to 1e19, and gives 0 for a smaller one. */
bool dhi_parse_real(dhi_str text, double *value);

/* Spells a finite value to so many significant digits, with an exponent where that is shorter. */
const char *dhi_format_digits(double value, int digits, char text[DHI_NUMBER_SIZE]);

#endif
