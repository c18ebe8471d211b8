/* Measures what a command draws from the battery, through Linux's power_supply class. Configure
 * the meter and find the battery once. For each run, sample the idle device, sample it under
 * load, and report the difference. */
#ifndef CAPTURE_POWER_H
#define CAPTURE_POWER_H

#include "job.h"

typedef struct power_options {
    const char *supply, *current_unit, *voltage_unit, *sign; /* as typed; NULL to detect */
    const char *interval, *window, *tolerance, *limit;
    cli_option table[9];
} power_options;

/* The table of those options, which continues with `more`. */
const cli_option *power_option_table(power_options *options, const cli_option *more);

enum { POWER_MAX_WINDOW = 256 };

/* The latest readings of one phase, in the device's own units. */
typedef struct power_phase {
    double currents[POWER_MAX_WINDOW], voltages[POWER_MAX_WINDOW];
    size_t count; /* of all that were taken */
    bool steady;
} power_phase;

typedef struct power_meter {
    const char *supply;
    double amps_per_unit, volts_per_unit, sign; /* 0 to detect */
    double interval, tolerance_amps, limit;
    size_t window;
    text folder;
    power_phase idle, load;
    bool charging;
} power_meter;

typedef struct power_reading {
    double amps, volts, watts; /* positive while discharging */
} power_reading;

typedef struct power_result {
    power_reading idle, load;
    double watts; /* what the load adds */
    bool steady;
} power_result;

/* Checks the options, which must all be absent unless `wanted`. */
bool power_configure(power_meter *meter, const power_options *options, bool wanted);

/* Finds the battery, and refuses one that is charging. */
bool power_find(power_meter *meter, const device *target);

/* Each samples until the current is steady or the limit passes; the second, while `run` lasts. */
bool power_sample_idle(power_meter *meter, const device *target);
bool power_sample_load(power_meter *meter, job *run);

/* Works out the result, and prints it. */
bool power_report(power_meter *meter, power_result *result);

void power_free(power_meter *meter);

#endif
