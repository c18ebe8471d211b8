/* libFuzzer's entry points. DHMAP_FUZZ_CASE names a line of cases.txt; see fuzz.sh. */
#include "exercise.h"

#include "base/cursor.h"
#include "base/vec.h"
#include "files/role.h"

#include <stdio.h>
#include <zlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const test_case *chosen_case(void) {
    static test_case loaded;
    for (size_t i = 0; !dhi_same(loaded.name, getenv("DHMAP_FUZZ_CASE")); i++) {
        case_close(&loaded);
        if (!case_open(i, &loaded))
            abort();
    }
    return &loaded;
}

/* Mends the checksums of a ZIP's stored members, or no mutation would get past libzip. */
static void mend_checksums(uint8_t *bytes, size_t size) {
    enum {
        CRC = 16,
        STORED_SIZE = 20,
        LOCAL_HEADER = 42,
        LOCAL_CRC = 14,
        LOCAL_NAME = 26,
        LOCAL_SIZE = 30
    };
    dhi_input input = dhi_input_borrow(bytes, size, "zip");
    for (size_t at = 0;; at++) {
        size_t found = dhi_str_find(dhi_str_from(dhi_input_text(&input), at), "PK\x01\x02");
        if (found == DHI_NOWHERE)
            return;
        at += found;
        dhi_cursor cursor = dhi_cursor_binary(&input, NULL);
        uint64_t local = dhi_cursor_load(&cursor, at + LOCAL_HEADER, 4);
        uint64_t start = local + LOCAL_SIZE + dhi_cursor_load(&cursor, local + LOCAL_NAME, 2) +
                         dhi_cursor_load(&cursor, local + LOCAL_NAME + 2, 2);
        dhi_str member =
            dhi_cursor_bytes(&cursor, start, dhi_cursor_load(&cursor, at + STORED_SIZE, 4));
        uLong crc = crc32(0, (const Bytef *)member.data, (uInt)member.size);
        for (size_t i = 0; cursor.status == DHM_OK && i < 4; i++)
            bytes[at + CRC + i] = bytes[local + LOCAL_CRC + i] = (uint8_t)(crc >> 8 * i);
    }
}

static dhm_status try_input(const uint8_t *data, size_t size, dhm_error *error) {
    /* Reading the same map again would take most of the time. */
    static dhm_map *unchanged;
    test_case mutated = *chosen_case();
    mutated.kept_map = mutated.fuzzed == TRACE ? &unchanged : NULL;
    uint8_t *copy = dhi_calloc(size, 1);
    dhm_output *output;
    if (!copy || dhm_output_to_memory(&output, NULL) != DHM_OK)
        abort();
    memcpy(copy, data, size);
    if (size > 2 && memcmp(copy, "PK", 2) == 0)
        mend_checksums(copy, size);
    mutated.files[mutated.fuzzed] = dhi_input_borrow(copy, size, mutated.paths[mutated.fuzzed]);

    /* A file in a folder is shown to every format's test before it is read. */
    dhi_file_role role = DHI_FILE_OTHER;
    if (dhi_role_of_content(&mutated.files[mutated.fuzzed], &role) != DHM_OK)
        abort();
    dhm_status status = exercise(&mutated, (int)(crc32(0, data, (uInt)size) % 252), output, error);
    dhm_output_free(output);
    free(copy);
    return status;
}

/* Mutations of a file that is refused would test little but the refusal. A deflated ZIP is one,
 * since its checksums cannot be mended. */
int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    const dhi_input *marked = &chosen_case()->files[chosen_case()->fuzzed];
    dhm_error error = {0};
    if (try_input(marked->data, marked->size, &error) != DHM_OK) {
        (void)fprintf(stderr, "%s is refused as it stands: %s\n", marked->name, error.message);
        abort();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dhm_error error = {0};
    dhm_status status = try_input(data, size, &error);
    if (status != DHM_OK && (error.status != status || !error.message[0]))
        abort();
    return 0;
}
