/* Opens a map for linting: a program that does not fit it is a finding, not a refusal. */
#include "map/check.h"
#include "map/fingerprint.h"

#include <dhmap/audit.h>

#include <sys/stat.h>

typedef struct opener {
    dhm_open_options given;
    dhi_input source, program; /* held here, since standard input can be read only once */
    dhm_map *map;
    dhm_findings *findings;
    dhi_arena arena;
    dhm_error *error;
} opener;

/* Stores `start` + `end` in `*found` where that is a file. Paths keep their bytes, UTF-8 or not. */
static dhm_status try_path(opener *opening, dhi_str start, const char *end, const char **found) {
    char *path = dhi_arena_alloc(&opening->arena, start.size + strlen(end) + 1, 1);
    DHI_TRY(dhi_allocated(path, opening->error));
    memcpy(path, start.data, start.size);
    memcpy(path + start.size, end, strlen(end) + 1);
    struct stat about;
    if (strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
        !dhi_same_file(path, opening->given.source))
        *found = path;
    return DHM_OK;
}

/* "P" for "P.dhmap", or else the file of the recorded name in the sidecar's folder. */
static dhm_status find_program(opener *opening) {
    dhm_open_options *given = &opening->given;
    bool has_folder = given->source && !given->source_bytes && strcmp(given->source, "-") != 0;
    if (!has_folder || !opening->map->has_fingerprint)
        return DHM_OK;
    dhi_str stem = dhi_str_of(given->source);
    if (dhi_str_strip_suffix(&stem, ".dhmap"))
        DHI_TRY(try_path(opening, stem, "", &given->program));
    if (given->program || !opening->map->program_name)
        return DHM_OK;
    dhi_str folder = {given->source, (size_t)(dhi_base_name(given->source) - given->source)};
    return try_path(opening, folder, dhi_base_name(opening->map->program_name), &given->program);
}

static dhm_status hold_input(dhi_input *input, const char *path, const void *bytes, size_t size,
                             dhm_error *error) {
    if (!bytes)
        return dhi_input_open(input, path, error);
    *input = dhi_input_borrow(bytes, size, path ? path : "the data");
    return DHM_OK;
}

/* Replaces the map with that of the inputs held so far. */
static dhm_status reopen(opener *opening, bool force, dhm_error *error) {
    dhm_map *map;
    DHI_TRY(
        dhm_map_open(DHM_OPEN(.source = opening->source.name, .source_bytes = opening->source.data,
                              .source_size = opening->source.size, .program = opening->program.name,
                              .program_bytes = opening->program.data,
                              .program_size = opening->program.size, .force = force),
                     &map, error));
    dhm_map_free(opening->map);
    opening->map = map;
    return DHM_OK;
}

static dhm_status report_misfit(opener *opening, const dhm_error *why) {
    dhm_fingerprint actual;
    DHI_TRY(dhi_fingerprint_input(&opening->program, &actual, opening->error));
    bool stale =
        opening->map->has_fingerprint &&
        dhi_fingerprint_compare(opening->map, &actual, opening->program.name, NULL) != DHM_OK;
    dhi_str cause = dhi_str_of(why->message);
    dhi_str_strip_suffix(&cause, "; --force overrides");
    dhi_find(opening->findings, stale ? DHI_FINGERPRINT_STALE : DHI_PROGRAM_MISMATCH,
             DHM_SEVERITY_ERROR, (dhi_place){0}, "%s: %.*s", opening->program.name, (int)cause.size,
             cause.data);
    return opening->given.force ? reopen(opening, true, opening->error) : DHM_OK;
}

static dhm_status join_program(opener *opening) {
    const dhm_open_options *given = &opening->given;
    DHI_TRY(hold_input(&opening->program, given->program, given->program_bytes, given->program_size,
                       opening->error));
    if (!opening->program.size && opening->map && opening->map->has_fingerprint) {
        dhi_find(opening->findings, DHI_FINGERPRINT_STALE, DHM_SEVERITY_ERROR, (dhi_place){0},
                 "%s is empty, and so not the program of %s", opening->program.name,
                 opening->source.name);
        return DHM_OK;
    }
    dhm_error why;
    dhm_status status = reopen(opening, false, &why);
    if (status == DHM_ERROR_MISMATCH && opening->map)
        return report_misfit(opening, &why);
    if (status != DHM_OK && opening->error)
        *opening->error = why;
    return status;
}

static dhm_status open_inputs(opener *opening) {
    dhm_open_options *given = &opening->given;
    if (!given->source && !given->source_bytes && given->program && !given->program_bytes)
        DHI_TRY(try_path(opening, dhi_str_of(given->program), ".dhmap", &given->source));
    bool has_program = given->program || given->program_bytes;
    if (given->source || given->source_bytes) {
        DHI_TRY(hold_input(&opening->source, given->source, given->source_bytes, given->source_size,
                           opening->error));
        DHI_TRY(reopen(opening, false, opening->error));
    } else if (!has_program) {
        return dhi_fail(opening->error, DHM_ERROR_ARGUMENT,
                        "neither a map nor a program was given");
    }
    if (!has_program)
        DHI_TRY(find_program(opening));
    if (has_program || given->program)
        return join_program(opening);
    if (opening->map->has_fingerprint)
        dhi_find(opening->findings, DHI_FINGERPRINT_UNCHECKED, DHM_SEVERITY_NOTE, (dhi_place){0},
                 "%s is not beside the map, so the map may be stale; --program names it",
                 opening->map->program_name ? opening->map->program_name : "the program");
    return DHM_OK;
}

dhm_status dhm_map_open_checked(const dhm_open_options *inputs, const dhm_check_options *options,
                                dhm_map **map, dhm_findings **findings, dhm_error *error) {
    opener opening = {.error = error};
    dhm_check_options checks;
    DHI_TRY(dhi_copy_options(&opening.given, sizeof opening.given, inputs, error));
    DHI_TRY(dhi_copy_options(&checks, sizeof checks, options, error));
    if (!findings || checks.program)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "give a place for the findings, and name the program among the inputs");
    DHI_TRY(dhi_findings_new(&checks, &opening.findings, error));
    dhm_status status = open_inputs(&opening);
    if (status == DHM_OK)
        status = dhi_check_methods(opening.map, opening.findings, error);
    if (status == DHM_OK)
        *findings = opening.findings;
    else
        dhm_findings_free(opening.findings);
    if (status == DHM_OK && map)
        *map = opening.map;
    else
        dhm_map_free(opening.map);
    dhi_input_close(&opening.source);
    dhi_input_close(&opening.program);
    dhi_arena_free(&opening.arena);
    return status;
}
