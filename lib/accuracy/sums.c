#include "accuracy/sums.h"

#include <math.h>

dhi_sums dhi_sums_start(void) {
    return (dhi_sums){.min = INFINITY, .max = -INFINITY};
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

static double smaller(double a, double b) {
    return a < b ? a : b;
}

static void add_with_care(dhi_sums *sums, const double *reference, const double *test,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_finite = isfinite(test[i]);
        sums->nan += isnan(test[i]) != 0;
        sums->inf += isinf(test[i]) != 0;
        if (is_finite) {
            sums->min = smaller(sums->min, test[i]);
            sums->max = larger(sums->max, test[i]);
        }
        if (!is_finite || !isfinite(reference[i])) {
            sums->spoiled += isfinite(reference[i]) != 0;
            sums->only_in_reference += is_finite;
            sums->clamped += is_finite && isinf(reference[i]);
            continue;
        }
        double error = test[i] - reference[i];
        sums->compared++;
        sums->signal += reference[i] * reference[i];
        sums->energy += test[i] * test[i];
        sums->noise += error * error;
        sums->max_error = larger(sums->max_error, fabs(error));
    }
}

/* For a whole block. Each lane has sums of its own, so that a compiler may use vectors without
 * reordering any. A lane takes several steps at a time, which keeps its sums in registers.
 * False, with nothing added, where an element is not finite. */
static bool add_quickly(dhi_sums *sums, const double *restrict reference,
                        const double *restrict test) {
    enum { LANES = 16, STEPS = 4 };
    double signal[LANES] = {0}, energy[LANES] = {0}, noise[LANES] = {0}, worst[LANES] = {0};
    double least[LANES], most[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        least[lane] = most[lane] = test[lane];
    for (size_t at = 0; at < DHI_BLOCK; at += (size_t)STEPS * LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            for (size_t i = at + lane, step = 0; step < STEPS; step++, i += LANES) {
                double expected = reference[i], got = test[i];
                signal[lane] += expected * expected;
                energy[lane] += got * got;
                noise[lane] += (got - expected) * (got - expected);
                worst[lane] = larger(worst[lane], fabs(got - expected));
                least[lane] = smaller(least[lane], got);
                most[lane] = larger(most[lane], got);
            }
    for (size_t lane = 0; lane < LANES; lane++)
        if (!isfinite(noise[lane]))
            return false;
    for (size_t lane = 0; lane < LANES; lane++) {
        sums->signal += signal[lane];
        sums->energy += energy[lane];
        sums->noise += noise[lane];
        sums->max_error = larger(sums->max_error, worst[lane]);
        sums->min = smaller(sums->min, least[lane]);
        sums->max = larger(sums->max, most[lane]);
    }
    sums->compared += DHI_BLOCK;
    return true;
}

void dhi_sums_add(dhi_sums *sums, const dhi_tensor *reference, const dhi_tensor *test) {
    dhi_elements references = {reference};
    dhi_elements tests = {test};
    double expected[DHI_BLOCK] = {0};
    double got[DHI_BLOCK];
    for (size_t count; (count = dhi_elements_next(&tests, got));) {
        if (reference)
            dhi_elements_next(&references, expected);
        if (count < DHI_BLOCK || !add_quickly(sums, expected, got))
            add_with_care(sums, expected, got, count);
        for (size_t i = 0; reference && dhi_tensor_is_discrete(test) && i < count; i++)
            sums->mismatched += expected[i] != got[i];
    }
}

double dhi_sums_sqnr(const dhi_sums *sums) {
    const double furthest = 999; /* stands in where the reference is all zero */
    if (!sums->compared)
        return NAN;
    if (sums->noise == 0)
        return INFINITY;
    double ratio = 10 * log10(sums->signal / sums->noise);
    return isnan(ratio) ? -furthest : larger(-furthest, smaller(furthest, ratio));
}

double dhi_sums_cosine(const dhi_sums *sums) {
    if (!sums->compared || sums->signal == 0 || sums->energy == 0)
        return sums->compared && sums->noise == 0 ? 1 : NAN;
    double product = (sums->signal + sums->energy - sums->noise) / 2;
    return larger(-1, smaller(1, product / sqrt(sums->signal) / sqrt(sums->energy)));
}

/* Whether `held` is what the tensor's type could make of the value. */
static bool could_hold(const dhi_tensor *tensor, double held, double value) {
    const dhi_quantization *scheme = tensor->quantization;
    if (scheme) {
        double least = (scheme->least - scheme->zero_point) * scheme->scale;
        double most = (scheme->most - scheme->zero_point) * scheme->scale;
        return !(fabs(held - larger(least, smaller(most, value))) > scheme->scale);
    }
    const double largest_half = 65504, smallest_half = 0x1p-24;
    if (tensor->dtype == DHI_FLOAT16 && isinf(held))
        return fabs(value) > largest_half;
    double epsilon = dhi_dtypes[tensor->dtype].epsilon;
    if (!isfinite(held) || !isfinite(value))
        return held == value || (isnan(held) && isnan(value));
    return fabs(held - value) <= epsilon * fabs(value) + (epsilon > 0 ? smallest_half : 0);
}

bool dhi_tensors_are_alike(const dhi_tensor *a, const dhi_tensor *b) {
    dhi_elements firsts = {a};
    dhi_elements seconds = {b};
    double first[DHI_BLOCK];
    double second[DHI_BLOCK];
    if (a->count != b->count)
        return false;
    for (size_t count; (count = dhi_elements_next(&firsts, first));) {
        dhi_elements_next(&seconds, second);
        for (size_t i = 0; i < count; i++)
            if (!could_hold(a, first[i], second[i]) && !could_hold(b, second[i], first[i]))
                return false;
    }
    return true;
}
