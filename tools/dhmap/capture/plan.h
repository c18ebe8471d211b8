/* What the user asked for, checked before the device is touched. plan_make turns the request
 * into a plan, and variant_make fills in the words of one of its combinations. */
#ifndef CAPTURE_PLAN_H
#define CAPTURE_PLAN_H

#include "power.h"
#include "sweep.h"

#include <dhmap/report.h>

/* The options as typed. */
typedef struct request {
    const char *device, *directory, *out, *cpus, *repeat, *timeout, *vary_from, *results, *measure;
    const char *by, *format, *top;
    cli_words command, pushes, pulls, trace_names, varies, ssh_options;
    bool keep, verbose;
    power_options power;
    cli_traces traces;
} request;

typedef struct plan {
    const request *asked;
    cli_traces *traces; /* the request's, which reading changes */
    sweep varied;
    size_t repeats, run_count;
    double timeout;
    const char *out;
    text results_path; /* empty where no table is wanted */
    bool measures_power, reports;
    power_meter meter;
    dhm_report_options report;
} plan;

/* One combination's words, filled in. */
typedef struct variant {
    strings command, pushes, pulls, trace_names;
    strings inputs; /* the files on the host that no result may overwrite */
    strings others; /* holds the next three, which may be NULL */
    const char *mask, *map, *program;
} variant;

/* Start each from all zero, and free it whether or not it succeeds. */
bool plan_make(plan *made, request *asked);
void plan_free(plan *made);
bool variant_make(variant *made, const plan *whole, size_t combination);
void variant_free(variant *made);

/* Leaves `value` alone where `word` is NULL. */
bool read_positive(const char *option, const char *word, double *value);

#endif
