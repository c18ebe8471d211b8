/* Says what stands out in a profile, and what to try. Part of libdhmap-profile.
 * See error.h for errors and threads. */
#ifndef DHMAP_EXPLAIN_H
#define DHMAP_EXPLAIN_H

#include <dhmap/output.h>
#include <dhmap/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `version` of the JSON. */
#define DHM_EXPLAIN_VERSION 1

/* One finding. Only the library makes these, so that later releases can append fields. */
typedef struct dhm_insight {
    /* "fallback", "fragmented", "conversion", "slow-kernel", "float-in-quantized", "warm-up" or
     * "mixed-runs". A code never changes its meaning, and later releases may add others. */
    const char *code;
    const char *method, *phase; /* either may be NULL */
    double per_run;             /* the time at stake, in the profile's main unit */
    double share;               /* of its method's time, in percent */
    const char *message;        /* what was measured */
    const char *advice;         /* what to try */
    const char *source;         /* the costliest line, as "model.py:15"; may be NULL */
    const dhm_member *members;
    size_t member_count;
    const char *const *kernels; /* the costliest first */
    size_t kernel_count;
    const char *const *reasons; /* the partitioner's own, where the map has them */
    size_t reason_count;
    /* For a fallback, at how many places it parts two delegate calls. For fragmentation, the calls.
     */
    size_t calls;
} dhm_insight;

typedef struct dhm_explanation dhm_explanation;

/* The caller frees the explanation before its profile. `selection` may be NULL. Findings always
 * fold their layers, so its `fold` and `depth` change nothing. */
dhm_status dhm_explanation_new(const dhm_profile *profile, const dhm_selection *selection,
                               dhm_explanation **explanation, dhm_error *error);
void dhm_explanation_free(dhm_explanation *explanation);

/* The most time comes first. NULL past the end. The explanation owns each. */
const dhm_insight *dhm_explanation_finding(const dhm_explanation *explanation, size_t position);

/* `format` is "table" (or NULL) or "json". The caller finishes the output. */
dhm_status dhm_explanation_print(const dhm_explanation *explanation, const char *format,
                                 dhm_output *output, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
