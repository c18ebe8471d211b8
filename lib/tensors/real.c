#include "tensors/real.h"

#include <math.h>
#include <stdio.h>

bool dhi_parse_real(dhi_str text, double *value) {
    enum { LARGEST_SHIFT = 66, LONGEST = 64 };
    uint64_t magnitude;
    bool negative;
    /* The largest shift that still fits keeps the most digits. */
    for (int shift = LARGEST_SHIFT; shift >= 0 && text.size <= LONGEST; shift--)
        if (dhi_parse_scaled(text, shift, &magnitude, &negative)) {
            *value = (negative ? -1 : 1) * (double)magnitude / pow(10, shift);
            return true;
        }
    return false;
}

const char *dhi_format_digits(double value, int digits, char text[DHI_NUMBER_SIZE]) {
    char local[DHI_NUMBER_SIZE];
    (void)snprintf(local, sizeof local, "%.*g", digits, value);
    /* Whatever the locale put between the digits becomes one point. */
    size_t used = 0;
    for (const char *c = local; *c; c++) {
        if (dhi_is_digit(*c) || strchr("+-e", *c))
            text[used++] = *c;
        else if (used && text[used - 1] != '.')
            text[used++] = '.';
    }
    text[used] = '\0';
    return text;
}
