/* The user's choice of runs: words such as "1:", "0,5" and "decode=2:10", which pick runs by their
 * place in each trace and may give them a name. */
#ifndef DHI_RUN_CHOICE_H
#define DHI_RUN_CHOICE_H

#include "trace/trace.h"

typedef struct dhi_run_range {
    uint64_t first, end;
    const char *name; /* NULL for runs that are only kept */
    size_t word;      /* its position among the options' `runs` */
} dhi_run_range;

/* All zero keeps every run. */
typedef struct dhi_run_choice {
    const char *const *words;
    size_t word_count;
    bool *is_used; /* by word */
    DHI_VEC(dhi_run_range) ranges;
} dhi_run_choice;

/* Reads the trace's options. Free `ranges.items` even after a failure. */
dhm_status dhi_run_choice_read(dhi_run_choice *choice, dhi_trace *trace, dhm_error *error);

/* Whether the run at `place` is kept. `*name` gets its name, or NULL. */
bool dhi_run_is_chosen(dhi_run_choice *choice, uint64_t place, const char **name);

/* Fails where a word chose no run. `most` is the count of runs in the longest trace. */
dhm_status dhi_run_choice_check(const dhi_run_choice *choice, size_t most, dhm_error *error);

#endif
