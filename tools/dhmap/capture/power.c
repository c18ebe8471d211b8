#include "power.h"

#include "plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const cli_option *power_option_table(power_options *options, const cli_option *more) {
    const cli_option table[] = {
        {"--power-supply", "DIR", "the battery's folder in sysfs, or the one that holds it",
         .text = &options->supply},
        {"--current-unit", "U", "uA, mA or A; detected by default", .text = &options->current_unit},
        {"--voltage-unit", "U", "uV, mV or V; detected by default", .text = &options->voltage_unit},
        {"--discharge-sign", "SIGN", "positive or negative; detected by default",
         .text = &options->sign},
        {"--power-interval", "SECONDS", "between readings (1)", .text = &options->interval},
        {"--power-window", "N", "how many readings must agree, and are averaged (10)",
         .text = &options->window},
        {"--power-tolerance", "MA", "how far apart they may be, in mA (20)",
         .text = &options->tolerance},
        {"--power-limit", "SECONDS", "the longest wait for that, idle and under load (60)",
         .text = &options->limit},
        {.more = more},
    };
    _Static_assert(sizeof table == sizeof options->table, "power_options must fit every option");
    memcpy(options->table, table, sizeof table);
    return options->table;
}

static bool read_unit(const char *option, const char *word, const char *base, double *scale) {
    static const struct {
        const char *prefix;
        double scale;
    } prefixes[] = {{"u", 1e-6}, {"\xc2\xb5", 1e-6}, {"m", 1e-3}, {"", 1}};
    for (size_t i = 0; word && i < CLI_COUNT(prefixes); i++) {
        size_t size = strlen(prefixes[i].prefix);
        if (strncmp(word, prefixes[i].prefix, size) == 0 && strcasecmp(word + size, base) == 0)
            *scale = prefixes[i].scale;
    }
    return !word || *scale > 0 ||
           say("%s takes u%s, m%s or %s, not '%s'", option, base, base, base, word);
}

static const char *sign_name(size_t position) {
    return position == 0 ? "positive" : position == 1 ? "negative" : NULL;
}

bool power_configure(power_meter *meter, const power_options *options, bool wanted) {
    for (const cli_option *option = options->table; option->name; option++)
        if (*option->text && !wanted)
            return say("%s needs --measure power", option->name);
    uint64_t window = 10;
    double milliamps = 20;
    size_t sign = 0;
    meter->supply = options->supply ? options->supply : "/sys/class/power_supply";
    meter->interval = 1;
    meter->limit = 60;
    if (!read_unit("--current-unit", options->current_unit, "A", &meter->amps_per_unit) ||
        !read_unit("--voltage-unit", options->voltage_unit, "V", &meter->volts_per_unit) ||
        !cli_choice("--discharge-sign", options->sign, sign_name, &sign) ||
        !read_positive("--power-interval", options->interval, &meter->interval) ||
        !read_positive("--power-limit", options->limit, &meter->limit) ||
        !read_positive("--power-tolerance", options->tolerance, &milliamps) ||
        !cli_number("--power-window", options->window, POWER_MAX_WINDOW, &window))
        return false;
    if (options->sign)
        meter->sign = sign ? -1 : 1;
    meter->tolerance_amps = milliamps / 1000;
    meter->window = (size_t)window;
    return window >= 2 || say("--power-window needs at least 2 readings to compare");
}

static bool refuse_charging(power_meter *meter, const char *evidence) {
    meter->charging = true;
    return say("cannot measure power while the battery is on a charger (%s); unplug it and connect "
               "over the network",
               evidence);
}

/* The answer is the status, the current and the voltage, with bars between; or else the name of
 * a supply that is online. A phone at its charging limit runs on that, and says "Not charging". */
static bool parse_sample(power_meter *meter, const char *answer, double *current, double *voltage) {
    if (strncmp(answer, "the supply ", strlen("the supply ")) == 0)
        return refuse_charging(meter, answer);
    if (strncasecmp(answer, "Charging", 8) == 0)
        return refuse_charging(meter, "its status is Charging");
    if (strncasecmp(answer, "Full", 4) == 0)
        return refuse_charging(meter, "its status is Full");
    char *end = strchr(answer, '|');
    const char *start = end ? end + 1 : answer;
    *current = strtod(start, &end);
    bool parsed = end != start && *end == '|';
    *voltage = parsed ? strtod(end + 1, &end) : 0;
    return (parsed && !*end && isfinite(*current) && isfinite(*voltage) && *voltage > 0) ||
           say("%s: cannot make sense of the status, current and voltage: %s",
               text_string(&meter->folder), answer);
}

static bool read_sample(power_meter *meter, const device *target, double *current,
                        double *voltage) {
    call sample = {.device = target};
    text_add(
        &sample.script,
        "cd %q && for dhmap_at in \"$(dirname \"$PWD\")\"/*; do "
        "dhmap_on=; [ -r \"$dhmap_at/online\" ] && read -r dhmap_on <\"$dhmap_at/online\"; "
        "case $dhmap_on in ''|0) continue;; esac; "
        "case $(cat \"$dhmap_at/type\" 2>/dev/null) in Battery|BMS) continue;; esac; "
        "printf %s \"the supply ${dhmap_at##*/} is online\"; exit; done && dhmap_amps=$(cat current_now 2>/dev/null || cat current_avg) && "
        "dhmap_volts=$(cat voltage_now 2>/dev/null || cat voltage_avg) && "
        "printf %s \"$(cat status 2>/dev/null)|$dhmap_amps|$dhmap_volts\"",
        text_string(&meter->folder), "%s", "%s");
    bool read = call_run(&sample)
                    ? parse_sample(meter, text_string(&sample.output), current, voltage)
                    : call_fail(&sample, "cannot read the battery in %s", meter->folder.bytes);
    call_free(&sample);
    return read;
}

bool power_find(power_meter *meter, const device *target) {
    call search = {.device = target};
    text_add(&search.script,
             "cd %s%q || exit; for dhmap_at in . ./battery ./*; do "
             "case $(cat \"$dhmap_at/type\" 2>/dev/null) in Battery|BMS|'') ;; *) continue;; esac; "
             "if [ -e \"$dhmap_at/current_now\" ] || [ -e \"$dhmap_at/current_avg\" ]; "
             "then printf %s \"${dhmap_at#.}\"; exit; fi; done; "
             "echo none has a current_now or current_avg file >&2; exit 1",
             meter->supply[0] == '/' ? "" : "./", meter->supply, "%s");
    bool found =
        call_run(&search) || call_fail(&search, "cannot find a battery in %s", meter->supply);
    text_add(&meter->folder, "%s%s%s", meter->supply[0] == '/' ? "" : "./", meter->supply,
             text_string(&search.output));
    call_free(&search);
    double current;
    double voltage;
    return found && had_memory(meter->folder.failed) &&
           read_sample(meter, target, &current, &voltage);
}

typedef struct spread {
    double least, most, mean;
} spread;

static spread spread_of(const power_meter *meter, const double *values, size_t count) {
    count = count < meter->window ? count : meter->window;
    spread all = {count ? values[0] : 0, count ? values[0] : 0, 0};
    for (size_t i = 0; i < count; i++) {
        all.least = values[i] < all.least ? values[i] : all.least;
        all.most = values[i] > all.most ? values[i] : all.most;
        all.mean += values[i] / (double)count;
    }
    return all;
}

static double mean_current(const power_meter *meter, const power_phase *phase) {
    return spread_of(meter, phase->currents, phase->count).mean;
}

/* No phone or board draws 10 A, and none that runs a command draws under 10 mA. */
static double amps_per_unit(const power_meter *meter) {
    bool large = fabs(mean_current(meter, &meter->idle)) >= 10000 ||
                 fabs(mean_current(meter, &meter->load)) >= 10000;
    double detected = large ? 1e-6 : 1e-3;
    return meter->amps_per_unit > 0 ? meter->amps_per_unit : detected;
}

/* A battery has between 1 V and 100 V. */
static double volts_per_unit(const power_meter *meter) {
    double reading = meter->idle.voltages[0];
    if (meter->volts_per_unit > 0)
        return meter->volts_per_unit;
    if (reading >= 1e5)
        return 1e-6;
    return reading >= 100 ? 1e-3 : 1;
}

static void add_sample(power_meter *meter, power_phase *phase, double current, double voltage) {
    phase->currents[phase->count % meter->window] = current;
    phase->voltages[phase->count++ % meter->window] = voltage;
    spread currents = spread_of(meter, phase->currents, phase->count);
    phase->steady =
        phase->count >= meter->window &&
        (currents.most - currents.least) * amps_per_unit(meter) <= meter->tolerance_amps;
}

bool power_sample_idle(power_meter *meter, const device *target) {
    meter->idle = meter->load = (power_phase){0};
    for (double began = seconds_now();;) {
        double now = seconds_now();
        cli_progress_show("measuring idle power, %.0f s", now - began);
        double current = 0;
        double voltage = 0;
        if (!read_sample(meter, target, &current, &voltage))
            return false;
        add_sample(meter, &meter->idle, current, voltage);
        if (meter->idle.steady || now + meter->interval > began + meter->limit)
            return true;
        if (!pause_until(now + meter->interval))
            return false;
    }
}

bool power_sample_load(power_meter *meter, job *run) {
    const double moment = 0.005;
    for (double next = run->began + meter->interval; job_wait(run, next);) {
        next = seconds_now() + meter->interval;
        double current = 0;
        double voltage = 0;
        if (!read_sample(meter, run->device, &current, &voltage))
            return false;
        if (!job_wait(run, seconds_now() + moment)) /* the reading may be from after its end */
            break;
        add_sample(meter, &meter->load, current, voltage);
        if (meter->load.steady || next > run->began + meter->limit)
            break;
    }
    return true;
}

static power_reading reading_of(const power_meter *meter, const power_phase *phase, double sign) {
    double amps = sign * mean_current(meter, phase) * amps_per_unit(meter);
    double volts = spread_of(meter, phase->voltages, phase->count).mean * volts_per_unit(meter);
    return (power_reading){amps, volts, amps * volts};
}

static void print_result(const power_meter *meter, const power_result *result, double sign) {
    double unit = amps_per_unit(meter);
    say("power: %.3f W = %.3f W under load (%.1f mA at %.3f V) - %.3f W idle (%.1f mA at %.3f V); "
        "the current was read as %sA, %s when discharging",
        result->watts, result->load.watts, result->load.amps * 1000, result->load.volts,
        result->idle.watts, result->idle.amps * 1000, result->idle.volts,
        unit < 1e-4 ? "u"
        : unit < 1  ? "m"
                    : "",
        sign_name(sign < 0));
    if (!meter->idle.steady)
        say("warning: the idle current was not steady within --power-limit");
    if (!meter->load.steady)
        say("warning: the current under load was not steady before --power-limit or the "
            "command's end");
    if (result->watts < 0)
        say("warning: the device drew less under load than idle; is it on a charger?");
}

bool power_report(power_meter *meter, power_result *result) {
    if (!meter->load.count)
        return say("the command ended before a reading under load; it has to run for at least %g s",
                   meter->interval * (double)(meter->window + 1));
    double load = mean_current(meter, &meter->load);
    if (load == 0)
        return say("%s: the current reads 0 under load, so the device is not running on this "
                   "battery",
                   text_string(&meter->folder));
    double sign = meter->sign != 0 ? meter->sign : load < 0 ? -1 : 1;
    result->idle = reading_of(meter, &meter->idle, sign);
    result->load = reading_of(meter, &meter->load, sign);
    if (result->idle.amps < 0 || result->load.amps < 0)
        return refuse_charging(meter, "by its sign, the current is charging it");
    result->watts = result->load.watts - result->idle.watts;
    result->steady = meter->idle.steady && meter->load.steady;
    print_result(meter, result, sign);
    return true;
}

void power_free(power_meter *meter) {
    text_free(&meter->folder);
}
