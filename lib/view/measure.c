#include "view/measure.h"

static bool time_of_site(const dhi_site *site, dhm_unit *unit, uint64_t *self) {
    *unit = site->what.unit;
    *self = site->self;
    return dhi_is_timed(site->what.kind);
}

static dhi_portion time_of_event(const dhi_trace *trace, const dhi_event *event) {
    (void)trace;
    return (dhi_portion){event->self, event->duration};
}

const dhi_measure dhi_time = {"time", time_of_site, time_of_event};
