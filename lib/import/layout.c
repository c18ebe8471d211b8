#include "import/layout.h"

#include <inttypes.h>

dhi_piece *dhi_layout_add(dhi_layout *layout, dhi_cursor *cursor, dhi_piece piece) {
    const dhi_input *file = &layout->files.items[piece.file].input;
    if (cursor->status != DHM_OK)
        return NULL;
    if (piece.at > file->size || piece.size > file->size - piece.at) {
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                        "%" PRIu64 " bytes at byte %" PRIu64
                        " leave %.200s, which has %zu; it is cut off or another model's",
                        piece.size, piece.at, dhi_base_name(file->name), file->size);
        return NULL;
    }
    const uint64_t key[] = {piece.file, piece.at, piece.size, piece.tier};
    dhi_slot *slot = dhi_table_put(&layout->by_range, key, sizeof key, NULL);
    if (slot && slot->pointer)
        return slot->pointer;
    dhi_piece *kept = slot ? dhi_arena_copy(&layout->arena, &piece, 1, sizeof piece) : NULL;
    if (!kept || !dhi_vec_push(&layout->pieces, kept)) {
        dhi_cursor_allocated(cursor, false);
        return NULL;
    }
    slot->pointer = kept;
    return kept;
}

static bool is_same_place(const dhi_origin *a, const dhi_origin *b) {
    return a->method == b->method && a->instruction == b->instruction && a->node == b->node;
}

void dhi_layout_add_reader(dhi_layout *layout, dhi_cursor *cursor, dhi_piece *piece,
                           const dhi_origin *reader) {
    if (!piece || (piece->last_reader && is_same_place(&piece->last_reader->origin, reader)))
        return;
    dhi_reading *added = dhi_arena_alloc(&layout->arena, 1, sizeof *added);
    if (!dhi_cursor_allocated(cursor, added != NULL) || !added)
        return;
    added->origin = *reader;
    *(piece->last_reader ? &piece->last_reader->next : &piece->readers) = added;
    piece->last_reader = added;
}

void dhi_layout_count_file(dhi_layout *layout, dhi_cursor *cursor, size_t file,
                           dhi_byte_kind kind) {
    layout->files.items[file].is_counted = true;
    dhi_layout_add(
        layout, cursor,
        (dhi_piece){.file = file, .size = layout->files.items[file].input.size, .kind = kind});
}

dhm_status dhi_layout_open_file(dhi_layout *layout, const char *path, bool is_optional,
                                dhm_error *error) {
    /* A path keeps its bytes, UTF-8 or not. */
    const char *kept = dhi_arena_copy(&layout->arena, path, strlen(path) + 1, 1);
    DHI_TRY(dhi_allocated(kept && dhi_vec_reserve(&layout->files, 1), error));
    dhi_layout_file file = {.is_optional = is_optional};
    DHI_TRY(dhi_input_open(&file.input, kept, error));
    layout->files.items[layout->files.count++] = file;
    return DHM_OK;
}

void dhi_layout_free(dhi_layout *layout) {
    for (size_t i = 0; i < layout->files.count; i++)
        dhi_input_close(&layout->files.items[i].input);
    free(layout->files.items);
    free((void *)layout->pieces.items);
    dhi_table_free(&layout->by_range);
    dhm_map_free(layout->own_map);
    dhi_arena_free(&layout->arena);
}
