/* Stores a map beside its program. */
#include "base/input.h"
#include "map/model.h"

#include <dhmap/sidecar.h>

/* Not through dhi_arena_printf, which would respell a path that is not UTF-8. */
const char *dhi_sidecar_path(dhi_arena *arena, const char *program) {
    size_t size = strlen(program) + sizeof ".dhmap";
    char *path = dhi_arena_alloc(arena, size, 1);
    if (path)
        (void)snprintf(path, size, "%s.dhmap", program);
    return path;
}

static dhm_status pack_to(const dhm_map *map, const char *program, const char *path,
                          dhm_error *error) {
    if (dhi_same_file(program, path))
        return dhi_error_in(
            error, dhi_fail(error, DHM_ERROR_ARGUMENT, "the sidecar would overwrite its program"),
            path);
    /* A shallow copy that is only printed, so that the caller's map stays as it is. */
    dhm_map packed = *map;
    packed.program_name = dhi_base_name(program);
    packed.has_fingerprint = true;
    DHI_TRY(dhm_fingerprint_file(program, &packed.fingerprint, error));
    return dhm_sidecar_write(&packed, path, error);
}

dhm_status dhm_sidecar_pack(const dhm_map *map, const char *program, const char *path,
                            dhm_error *error) {
    if (!map || !program)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the program's path is NULL");
    dhi_arena scratch = {0};
    path = path ? path : dhi_sidecar_path(&scratch, program);
    dhm_status status = path ? pack_to(map, program, path, error) : dhi_no_memory(error);
    dhi_arena_free(&scratch);
    return status;
}
