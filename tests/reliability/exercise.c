#include "exercise.h"

#include "codec/csv_table.h"
#include "runtimes/ethos_u/vela.h"

#include <dhmap/accuracy.h>
#include <dhmap/audit.h>
#include <dhmap/compose.h>
#include <dhmap/diff.h>
#include <dhmap/explain.h>
#include <dhmap/inspect.h>
#include <dhmap/oplist.h>
#include <dhmap/report.h>

/* Everything that a job may make, so that one place frees it. */
typedef struct made {
    dhm_map *maps[3];
    dhm_profile *profile;
    dhm_findings *findings;
    dhm_timings *timings;
    dhm_diff *diff;
    dhm_explanation *explanation;
    dhm_oplist *lists[2];
    dhm_tensors *sides[2];
    dhm_accuracy *accuracy;
    dhm_size *size;
    dhm_size_view *size_view;
    dhm_memory *memory;
    dhm_records *records;
} made;

static dhm_status print_map(const dhm_map *map, int variant, dhm_output *output, dhm_error *error) {
    const char *format = variant % 2 ? "json" : "table";
    if (variant < 0 || variant % 3 == 0)
        DHI_TRY(dhm_sidecar_print(map, output, error));
    if (variant < 0 || variant % 3 == 1)
        DHI_TRY(dhm_map_show(map, format, output, error));
    if (variant < 0 || variant % 3 == 2)
        DHI_TRY(dhm_map_lookup(map, DHM_QUERY(.module = ""), format, output, NULL, error));
    return DHM_OK;
}

static dhm_status print_profile(const dhm_profile *profile, int variant, dhm_output *output,
                                dhm_error *error) {
    enum { VIEWS = DHM_BY_KERNEL + 1 };
    static const char *const listings[] = {"table", "csv", "jsonl"};
    size_t formats = 1;
    while (dhm_report_format(formats))
        formats++;
    size_t first = variant < 0 ? 0 : (size_t)variant;
    size_t end = variant >= 0 ? first + 1 : formats > VIEWS ? formats : VIEWS;
    for (size_t i = first; i < end; i++) {
        const char *format = dhm_report_format((i + i / VIEWS) % formats);
        bool regroups = i % 2 == 0 && !dhi_same(format, "perfetto") && !dhi_same(format, "pprof");
        const dhm_selection *selection =
            DHM_SELECTION(.fold = regroups, .depth = regroups ? i % 3 : 0);
        DHI_TRY(dhm_report_print(profile,
                                 DHM_REPORT(.format = format, .by = (dhm_by)(i % VIEWS),
                                            .top = i % 4, .selection = selection),
                                 output, error));
    }
    if (variant < 0 || variant % 7 == 0)
        DHI_TRY(dhm_events_print(profile, listings[first % DHI_COUNT(listings)], output, error));
    return DHM_OK;
}

static dhm_status open_map(const dhi_input *source, const dhi_input *program, dhm_map **map,
                           dhm_error *error) {
    if (*map)
        return DHM_OK;
    return dhm_map_open(DHM_OPEN(.source_bytes = source->data, .source_size = source->size,
                                 .program_bytes = program->data, .program_size = program->size,
                                 .force = true),
                        map, error);
}

static dhm_status print_findings(made *own, dhm_output *output, dhm_error *error) {
    DHI_TRY(dhm_map_check(own->maps[0], NULL, &own->findings, error));
    if (own->profile)
        DHI_TRY(dhm_profile_check(own->profile, 50, own->findings, error));
    return dhm_findings_print(own->findings, own->profile, NULL, output, error);
}

static dhm_status print_diff(made *own, int variant, dhm_output *output, dhm_error *error) {
    DHI_TRY(dhm_diff_new(own->timings, own->timings,
                         DHM_DIFF(.by = variant % 2 ? DHM_BY_OP : DHM_BY_MODULE,
                                  .selection = DHM_SELECTION(.fold = true)),
                         &own->diff, error));
    return dhm_diff_print(own->diff,
                          DHM_DIFF_PRINT(.format = dhm_diff_format((size_t)(variant + 1) % 4)),
                          output, error);
}

static dhm_status report(const dhi_input *files, int variant, made *own, dhm_output *output,
                         dhm_error *error) {
    if (!own->maps[0] && (files[MAP].name || files[PROGRAM].name)) {
        DHI_TRY(open_map(&files[MAP], &files[PROGRAM], &own->maps[0], error));
        DHI_TRY(print_map(own->maps[0], variant, output, error));
    }
    DHI_TRY(dhm_profile_parse(files[TRACE].data, files[TRACE].size, files[TRACE].name,
                              DHM_PROFILE(.map = own->maps[0], .force = true,
                                          .dims = (const char *[]){"s0=3"}, .dim_count = 1),
                              &own->profile, error));
    DHI_TRY(print_profile(own->profile, variant, output, error));
    if (own->maps[0] && (variant < 0 || variant % 7 == 1))
        DHI_TRY(print_findings(own, output, error));
    if (variant < 0 || variant % 7 == 3) {
        DHI_TRY(dhm_explanation_new(own->profile, NULL, &own->explanation, error));
        DHI_TRY(
            dhm_explanation_print(own->explanation, variant % 2 ? NULL : "json", output, error));
    }
    if (variant >= 0 && variant % 7 != 2)
        return DHM_OK;
    DHI_TRY(dhm_timings_new(own->profile, &own->timings, error));
    return print_diff(own, variant, output, error);
}

static dhm_status compare(const dhi_input *files, int variant, made *own, dhm_output *output,
                          dhm_error *error) {
    DHI_TRY(dhm_timings_parse(files[TRACE].data, files[TRACE].size, "report", NULL, &own->timings,
                              error));
    return print_diff(own, variant, output, error);
}

static dhm_status compose(const dhi_input *files, int variant, made *own, dhm_output *output,
                          dhm_error *error) {
    const dhi_input none = {0};
    DHI_TRY(open_map(&files[MAP], &none, &own->maps[0], error));
    DHI_TRY(open_map(&files[PROGRAM], &none, &own->maps[1], error));
    DHI_TRY(dhm_map_compose(own->maps[0], own->maps[1], &own->maps[2], error));
    return print_map(own->maps[2], variant, output, error);
}

static dhm_status list_operators(const dhi_input *files, int variant, made *own, dhm_output *output,
                                 dhm_error *error) {
    const dhi_input none = {0};
    DHI_TRY(
        dhm_oplist_parse(files[MAP].data, files[MAP].size, "list", NULL, &own->lists[0], error));
    DHI_TRY(dhm_oplist_print(own->lists[0], output, error));
    DHI_TRY(open_map(&files[PROGRAM], &none, &own->maps[0], error));
    DHI_TRY(dhm_oplist_from_map(own->maps[0], &own->lists[1], error));
    DHI_TRY(dhm_oplist_diff(own->lists[variant % 2 != 0], own->lists[variant % 2 == 0], NULL,
                            output, NULL, error));
    dhm_oplist *merged = NULL;
    dhm_status status = dhm_oplist_merge((const dhm_oplist *const *)own->lists, 2, &merged, error);
    dhm_oplist_free(merged);
    return status;
}

static dhm_status copy_table(const dhi_input *files, int variant, made *own, dhm_output *output,
                             dhm_error *error) {
    own->records = dhm_records_new();
    DHI_TRY(dhi_allocated(own->records, error));
    dhi_input input = dhi_input_borrow(files[TRACE].data, files[TRACE].size, files[TRACE].name);
    dhm_status status = dhi_records_fill(own->records, &input, error);
    dhi_input_close(&input);
    DHI_TRY(status);
    return dhm_records_print(own->records, variant % 2, 0, output, error);
}

/* A report reads these files from beside its trace, where the fuzzer cannot change them. */
static dhm_status join_vela(const dhi_input *files, int variant, made *own, dhm_output *output,
                            dhm_error *error) {
    (void)variant, (void)output;
    const dhi_input none = {0};
    DHI_TRY(open_map(&files[MAP], &none, &own->maps[0], error));
    dhi_vela_partition partition = {0};
    bool is_tosa = dhi_has_magic(&files[TRACE], 4, "TOSA");
    dhm_status status =
        (is_tosa ? dhi_vela_read_tosa : dhi_vela_read_origins)(&files[TRACE], &partition, error);
    if (status == DHM_OK)
        status = dhi_vela_join(&partition, own->maps[0], error);
    dhi_vela_free(&partition);
    return status;
}

static dhm_status print_size(int variant, made *own, dhm_output *output, dhm_error *error) {
    enum { VIEWS = 5, FORMATS = 4 };
    for (size_t i = variant < 0 ? 0 : (size_t)variant;
         i < (variant < 0 ? VIEWS : (size_t)variant + 1); i++) {
        dhm_size_view_free(own->size_view);
        own->size_view = NULL;
        DHI_TRY(dhm_size_view_new(own->size,
                                  DHM_SIZE_VIEW(.by = dhm_size_by_name(i % VIEWS), .top = i % 3,
                                                .selection = DHM_SELECTION(.fold = true),
                                                .base = i % 8 == 4 ? own->size : NULL),
                                  &own->size_view, error));
        DHI_TRY(dhm_size_print(own->size_view,
                               DHM_BYTES_PRINT(.format = dhm_size_format(i % FORMATS)), output,
                               error));
    }
    return DHM_OK;
}

static dhm_status measure_size(const dhi_input *files, int variant, made *own, dhm_output *output,
                               dhm_error *error) {
    if (files[MAP].name)
        DHI_TRY(open_map(&files[MAP], &files[PROGRAM], &own->maps[0], error));
    DHI_TRY(dhm_size_read(DHM_SIZE(.program_bytes = files[PROGRAM].data,
                                   .program_size = files[PROGRAM].size, .map = own->maps[0],
                                   .data_bytes = files[TRACE].data, .data_size = files[TRACE].size),
                          &own->size, error));
    return print_size(variant, own, output, error);
}

static dhm_status measure_memory(const dhi_input *files, int variant, made *own, dhm_output *output,
                                 dhm_error *error) {
    if (files[MAP].name)
        DHI_TRY(open_map(&files[MAP], &files[PROGRAM], &own->maps[0], error));
    DHI_TRY(dhm_memory_read(DHM_MEMORY(.program_bytes = files[PROGRAM].data,
                                       .program_size = files[PROGRAM].size, .map = own->maps[0],
                                       .top = 3, .selection = DHM_SELECTION(.fold = true)),
                            &own->memory, error));
    for (size_t i = 0; dhm_memory_format(i); i++)
        if (variant < 0 || (size_t)variant % 3 == i)
            DHI_TRY(dhm_memory_print(own->memory, DHM_BYTES_PRINT(.format = dhm_memory_format(i)),
                                     output, error));
    return DHM_OK;
}

/* With a map the trace is a dump, and otherwise saved tensors. The reference is the same dump, or
 * for saved tensors the third file. */
static dhm_status find_error(const dhi_input *files, int variant, made *own, dhm_output *output,
                             dhm_error *error) {
    const dhi_input none = {0};
    if (files[MAP].name)
        DHI_TRY(open_map(&files[MAP], &none, &own->maps[0], error));
    for (size_t i = 0; i < DHI_COUNT(own->sides); i++) {
        const dhi_input *side = &files[i || own->maps[0] ? TRACE : PROGRAM];
        DHI_TRY(dhm_tensors_open(DHM_TENSORS(.path = side->name, .bytes = side->data,
                                             .byte_count = side->size, .opened_map = own->maps[0],
                                             .buffer_bytes = files[PROGRAM].data,
                                             .buffer_byte_count = files[PROGRAM].size),
                                 &own->sides[i], error));
    }
    size_t test = variant % 3 != 0;
    DHI_TRY(dhm_accuracy_new(variant % 7 ? own->sides[!test] : NULL, own->sides[test],
                             DHM_ACCURACY(.force = true), &own->accuracy, error));
    for (size_t i = 0; dhm_accuracy_format(i); i++)
        if (variant < 0 || (size_t)variant % 5 == i)
            DHI_TRY(dhm_accuracy_print(own->accuracy, DHM_REPORT(.format = dhm_accuracy_format(i)),
                                       output, error));
    return DHM_OK;
}

dhm_status exercise(const test_case *loaded, int variant, dhm_output *output, dhm_error *error) {
    made own = {.maps = {loaded->kept_map ? *loaded->kept_map : NULL}};
    const char *job = loaded->job;
    dhm_status status =
        (dhi_same(job, "diff")      ? compare
         : dhi_same(job, "compose") ? compose
         : dhi_same(job, "ops")     ? list_operators
         : dhi_same(job, "records") ? copy_table
         : dhi_same(job, "size")    ? measure_size
         : dhi_same(job, "memory")  ? measure_memory
         : dhi_same(job, "tensors") ? find_error
         : dhi_same(job, "vela")    ? join_vela
                                    : report)(loaded->files, variant, &own, output, error);
    dhm_accuracy_free(own.accuracy);
    dhm_tensors_free(own.sides[0]);
    dhm_tensors_free(own.sides[1]);
    dhm_explanation_free(own.explanation);
    dhm_size_view_free(own.size_view);
    dhm_size_free(own.size);
    dhm_memory_free(own.memory);
    dhm_records_free(own.records);
    dhm_diff_free(own.diff);
    dhm_timings_free(own.timings);
    dhm_findings_free(own.findings);
    dhm_profile_free(own.profile);
    for (size_t i = 0; i < DHI_COUNT(own.lists); i++)
        dhm_oplist_free(own.lists[i]);
    if (loaded->kept_map)
        *loaded->kept_map = own.maps[0];
    for (size_t i = loaded->kept_map != NULL; i < DHI_COUNT(own.maps); i++)
        dhm_map_free(own.maps[i]);
    return status == DHM_OK ? dhm_output_finish(output, error) : status;
}
