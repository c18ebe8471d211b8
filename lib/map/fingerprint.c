#include "map/fingerprint.h"

#include "map/model.h"

#include <inttypes.h>
#include <xxhash.h>

static const char hex_digits[] = "0123456789abcdef";

const char *dhi_fingerprint_spell(const dhm_fingerprint *fingerprint,
                                  char text[DHI_HASH_TEXT_SIZE]) {
    for (size_t i = 0; i < sizeof fingerprint->xxh128; i++) {
        text[2 * i] = hex_digits[fingerprint->xxh128[i] >> 4];
        text[2 * i + 1] = hex_digits[fingerprint->xxh128[i] & 15];
    }
    text[DHI_HASH_TEXT_SIZE - 1] = '\0';
    return text;
}

bool dhi_fingerprint_parse(const char *text, dhm_fingerprint *fingerprint) {
    size_t length = DHI_HASH_TEXT_SIZE - 1;
    if (strlen(text) != length || strspn(text, "0123456789abcdefABCDEF") != length)
        return false;
    for (size_t i = 0; i < length; i++) {
        int digit = dhi_is_digit(text[i]) ? text[i] - '0' : (text[i] | 0x20) - 'a' + 10;
        fingerprint->xxh128[i / 2] = (uint8_t)(fingerprint->xxh128[i / 2] << 4 | digit);
    }
    return true;
}

dhm_status dhi_fingerprint_input(const dhi_input *input, dhm_fingerprint *fingerprint,
                                 dhm_error *error) {
    const size_t chunk = (size_t)8 << 20;
    XXH3_state_t *state = XXH3_createState();
    DHI_TRY(dhi_allocated(state, error));
    XXH3_128bits_reset(state);
    for (size_t at = 0; at < input->size; at += chunk) {
        size_t size = input->size - at < chunk ? input->size - at : chunk;
        XXH3_128bits_update(state, input->data + at, size);
        dhi_input_release(input, at, at + size);
    }
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(state));
    XXH3_freeState(state);
    fingerprint->size = input->size;
    memcpy(fingerprint->xxh128, digest.digest, sizeof fingerprint->xxh128);
    return DHM_OK;
}

dhm_status dhm_fingerprint_file(const char *path, dhm_fingerprint *fingerprint, dhm_error *error) {
    dhi_input input;
    DHI_TRY(dhi_input_open(&input, path, error));
    dhm_status status = dhi_fingerprint_input(&input, fingerprint, error);
    dhi_input_close(&input);
    return status;
}

dhm_status dhm_map_set_program(dhm_map *map, const char *path, dhm_error *error) {
    if (!map)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map is NULL");
    dhm_fingerprint fingerprint;
    DHI_TRY(dhm_fingerprint_file(path, &fingerprint, error));
    const char *name;
    DHI_TRY(dhi_allocated(dhi_arena_keep(&map->arena, dhi_base_name(path), &name), error));
    map->program_name = name;
    map->fingerprint = fingerprint;
    map->has_fingerprint = true;
    return DHM_OK;
}

dhm_status dhi_fingerprint_compare(const dhm_map *map, const dhm_fingerprint *actual,
                                   const char *file, dhm_error *error) {
    const dhm_fingerprint *stored = &map->fingerprint;
    if (stored->size == actual->size &&
        !memcmp(stored->xxh128, actual->xxh128, sizeof stored->xxh128))
        return DHM_OK;
    char stored_text[DHI_HASH_TEXT_SIZE];
    char actual_text[DHI_HASH_TEXT_SIZE];
    dhi_error_set(error, DHM_ERROR_MISMATCH,
                  "%s is stale or another program's: its fingerprint is %s (%" PRIu64
                  " bytes), but this program's is %s (%" PRIu64 " bytes)",
                  dhi_map_label(map), dhi_fingerprint_spell(stored, stored_text), stored->size,
                  dhi_fingerprint_spell(actual, actual_text), actual->size);
    return dhi_error_in(error, DHM_ERROR_MISMATCH, file);
}

dhm_status dhm_map_verify_program(const dhm_map *map, const char *path, dhm_error *error) {
    if (!map)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map is NULL");
    if (!map->has_fingerprint)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "%s has no fingerprint", dhi_map_label(map));
    dhm_fingerprint actual;
    DHI_TRY(dhm_fingerprint_file(path, &actual, error));
    return dhi_fingerprint_compare(map, &actual, path, error);
}

const dhm_fingerprint *dhm_map_fingerprint(const dhm_map *map) {
    return map && map->has_fingerprint ? &map->fingerprint : NULL;
}

const char *dhm_map_program_name(const dhm_map *map) {
    return map ? map->program_name : NULL;
}
