/* Renders a profile. Part of libdhmap-profile. See error.h for errors and threads.
 * The caller finishes the output. An unknown format fails with DHM_ERROR_ARGUMENT. */
#ifndef DHMAP_REPORT_H
#define DHMAP_REPORT_H

#include <dhmap/memory.h>
#include <dhmap/output.h>
#include <dhmap/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `version` of JSON reports. */
#define DHM_REPORT_VERSION 1

/* Says that the source files recorded under the folder `from` are now under `to`. */
typedef struct dhm_source_prefix {
    const char *from;
    const char *to; /* where relative, it starts at `source_root` if there is one */
} dhm_source_prefix;

/* Everything but `size` may be left zero. The strings and arrays are borrowed for the call. */
typedef struct dhm_report_options {
    size_t size;        /* sizeof(dhm_report_options) */
    const char *format; /* one of dhm_report_format's names; NULL is "table" */
    dhm_by by;          /* for "table", "csv" and "json" */
    size_t top;         /* as in dhm_view_options; "perfetto" and "pprof" keep everything */
    bool colour;        /* for tables */

    /* For "html". A root or a prefix asks for the model's source text to be put in the page. Only
     * files inside the root or a prefix's `to` are read. */
    const char *source_root;
    const dhm_source_prefix *source_prefixes;
    size_t source_prefix_count;
    /* Told of each file that is left out. `message` is not escaped, and lasts for the call. */
    void (*warn)(void *context, const char *message);
    void *warn_context;

    const dhm_selection *selection; /* may be NULL */

    /* For "html": each that is not NULL adds its pane. */
    const dhm_size *program_size;
    const dhm_memory *memory;
} dhm_report_options;

#define DHM_REPORT(...)                                                                            \
    (&(const dhm_report_options){.size = sizeof(dhm_report_options), __VA_ARGS__})

/* The name of each report format, then NULL. The strings are static. */
const char *dhm_report_format(size_t position);

/* Whether the format's bytes are not text, and so must be kept from a terminal. */
bool dhm_report_is_binary(const char *format);

/* `options` may be NULL. Fails with DHM_ERROR_IO where a source folder cannot be opened. */
dhm_status dhm_report_print(const dhm_profile *profile, const dhm_report_options *options,
                            dhm_output *output, dhm_error *error);

/* Every event with its attribution, parents before their children.
 * `format` is "table" (or NULL), "csv" or "jsonl". */
dhm_status dhm_events_print(const dhm_profile *profile, const char *format, dhm_output *output,
                            dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
