/* The inside of a comparison. accuracy.c takes each method through pair.c, points.c and blame.c,
 * and the print files show the result. */
#ifndef DHI_ACCURACY_ACCURACY_H
#define DHI_ACCURACY_ACCURACY_H

#include "accuracy/pair.h"
#include "accuracy/sums.h"

typedef DHI_VEC(const char *) dhi_texts;

typedef struct dhi_point {
    dhm_point shown; /* first, so that one leads to the other */
    const dhi_result *test;
    size_t run_count;
    dhi_sums sums;
    bool is_discrete, is_replaced, is_culprit;
    bool is_harmless; /* its error is large for its size, and reaches nothing */
} dhi_point;

typedef struct dhi_culprit {
    dhm_culprit shown;
    const dhm_frame *const *span_frames; /* each may be NULL */
} dhi_culprit;

struct dhm_accuracy {
    const dhm_tensors *sides[DHI_SIDES]; /* the reference is NULL in a listing */
    const dhi_results *first_method;     /* the test's */
    dhm_accuracy_options options;
    dhm_accuracy_verdict verdict;
    DHI_VEC(dhi_point *) points;
    DHI_VEC(dhi_culprit) culprits;
    dhi_texts missing, unpaired, warnings, notes;
    size_t method_count, run_count; /* the latter is the most of any method */
    size_t pair_count, unobserved;  /* of results; the latter are paired, but are no points */
    const char *doubt;              /* why agreement would prove nothing, or NULL */
    dhi_arena arena;
};

/* One method's comparison. In a listing both of the pairing's sides are the test. */
typedef struct dhi_comparison {
    dhm_accuracy *accuracy;
    dhi_pairing pairing;
    size_t spine; /* the side that gives the order and the edges */
    size_t run_count;
    dhi_point **points[DHI_SIDES]; /* by result; NULL where it is no point */
    dhm_error *error;
} dhi_comparison;

/* An error counts where the SQNR is under `limit`, and DHI_DROP_DB under that of the point's worst
 * producer, which is taken to be at most `ceiling`. */
typedef struct dhi_thresholds {
    double limit, ceiling;
} dhi_thresholds;

enum { DHI_DROP_DB = 12 };

dhi_thresholds dhi_thresholds_of(dhm_precision precision);

/* Appends to one of the result's lists. */
dhm_status dhi_accuracy_say(dhm_accuracy *accuracy, dhi_texts *list, dhm_error *error,
                            const char *format, ...) DHI_PRINTF(4, 5);

/* points.c: checks the inputs, and makes a point of each pair that both sides observed. */
dhm_status dhi_make_points(dhi_comparison *comparison);

/* blame.c */
dhm_status dhi_blame(dhi_comparison *comparison);

/* The print files. Each leaves its failures in the output. */
void dhi_accuracy_table(const dhm_accuracy *accuracy, bool colour, dhm_output *output);
void dhi_accuracy_safetensors(const dhm_accuracy *accuracy, dhm_output *output);
dhm_status dhi_accuracy_json(const dhm_accuracy *accuracy, dhm_output *output, dhm_error *error);

/* NULL for a listing that has no culprit. */
const char *dhi_verdict_name(dhm_accuracy_verdict verdict);

/* "model.py:21", or NULL for no frame. */
enum { DHI_SOURCE_SIZE = 320 };
const char *dhi_spell_source(const dhm_frame *frame, char text[DHI_SOURCE_SIZE]);

#endif
