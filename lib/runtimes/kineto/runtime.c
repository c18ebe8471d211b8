/* Kineto, which is PyTorch's profiler, and writes Chrome traces. */
#include "runtimes/kineto/launches.h"
#include "runtimes/registry.h"

#define STEP "ProfilerStep"

/* Kineto numbers its steps, which would make a row of each. */
static dhi_str without_step_number(dhi_str name) {
    return dhi_str_starts(name, STEP "#") ? dhi_str_first(name, strlen(STEP)) : name;
}

/* These spans cover the whole recording, or repeat what a device waited through or mirrors. */
static bool restates_time(const dhi_chrome_record *record) {
    dhi_str category = dhi_str_trim(record->fields[DHI_CHROME_CATEGORY]);
    return dhi_str_is(category, "gpu_user_annotation") || dhi_str_is(category, "cuda_sync") ||
           (dhi_str_is_nocase(category, "Trace") &&
            dhi_str_is(record->fields[DHI_CHROME_PROCESS], "Spans"));
}

/* Such as cudaStreamSynchronize and hipDeviceSynchronize. */
static bool waits_for_device(dhi_str name) {
    return (dhi_str_starts(name, "cu") || dhi_str_starts(name, "hip")) &&
           dhi_str_ends(name, "Synchronize");
}

static bool describe_site(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site *site) {
    (void)reading;
    site->waits = waits_for_device(site->key.name);
    site->is_frame =
        dhi_str_is(dhi_str_trim(record->fields[DHI_CHROME_CATEGORY]), "python_function");
    if (restates_time(record))
        site->what.kind = DHM_EVENT_SUMMARY;
    else if (dhi_str_is(site->key.name, STEP))
        site->role = DHI_ROLE_RUN;
    else
        dhi_kineto_mark_site(record, site);
    return site->what.kind == DHM_EVENT_SUMMARY || site->role == DHI_ROLE_RUN;
}

static const dhi_chrome_dialect dialect = {.site_name = without_step_number,
                                           .describe_site = describe_site,
                                           .review_event = dhi_kineto_note_correlation,
                                           .review_trace = dhi_kineto_follow_launches};

const dhi_runtime dhi_kineto_runtime = {.chrome = &dialect};
