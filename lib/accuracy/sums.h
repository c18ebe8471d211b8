/* Adds up, in double and in constant memory, all that a point's figures are made from. */
#ifndef DHI_ACCURACY_SUMS_H
#define DHI_ACCURACY_SUMS_H

#include "tensors/tensor.h"

typedef struct dhi_sums {
    uint64_t compared;            /* elements that are finite on both sides */
    uint64_t nan, inf;            /* the test's */
    uint64_t spoiled;             /* those of them where the reference is finite */
    uint64_t only_in_reference;   /* elements that are finite in the test alone */
    uint64_t clamped;             /* those of them that are Inf there */
    uint64_t mismatched;          /* counted only for discrete tensors */
    double signal, energy, noise; /* squares of the reference, the test and their difference */
    double max_error, min, max;
} dhi_sums;

dhi_sums dhi_sums_start(void);

/* Both have as many elements, and their bytes. With no reference, only the test's own figures have
 * any meaning. */
void dhi_sums_add(dhi_sums *sums, const dhi_tensor *reference, const dhi_tensor *test);

/* In dB: infinite for no error, NaN where nothing was compared, and otherwise finite. */
double dhi_sums_sqnr(const dhi_sums *sums);
double dhi_sums_cosine(const dhi_sums *sums);

/* Whether they hold the same values, but for the rounding and the range of their types. */
bool dhi_tensors_are_alike(const dhi_tensor *a, const dhi_tensor *b);

#endif
