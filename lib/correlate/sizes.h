/* Gives symbolic sizes the values that the user supplied, and counts a tensor's elements and bytes.
 *
 * A symbol may be an expression, such as "2*s0 + 1" or "(s0 + 1)//2". Counts are doubles, so that
 * one that is not known is NaN and stays so through any sum or product. */
#ifndef DHI_SIZES_H
#define DHI_SIZES_H

#include "correlate/profile.h"

typedef struct dhi_dim {
    dhi_str scope; /* the method or phase that it is for; no data for all */
    dhi_str name;
    int64_t value;
    bool is_used;
} dhi_dim;

typedef struct dhi_dims {
    dhi_dim *items;
    size_t count;
} dhi_dims;

/* Parses the trace's option, which the result borrows. It lives in the trace's arena. */
dhm_status dhi_read_dims(dhi_trace *trace, dhi_dims *dims, dhm_error *error);

/* Stores the value itself, or a copy with the sizes that the dims settle; NULL for NULL. */
dhm_status dhi_resolve_value(dhi_dims dims, const dhi_scope *scope, dhi_arena *arena,
                             const dhm_value *value, const dhm_value **resolved, dhm_error *error);

/* Takes the next name out of an expression. False where none is left. */
bool dhi_next_symbol(dhi_str *expression, dhi_str *name);

/* Each takes NULL. A negative `axis` counts from the end. */
double dhi_size_at(const dhm_value *value, int axis);
double dhi_elements_of(const dhm_value *value);
double dhi_bytes_of(const dhm_value *value);

#endif
