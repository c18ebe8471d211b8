/* Gives each byte of the files to the innermost piece that holds it. */
#include "bytes/size.h"

#include <inttypes.h>

/* A piece comes before those inside it. */
static int by_place(const void *left, const void *right) {
    const dhi_piece *a = *(const dhi_piece *const *)left;
    const dhi_piece *b = *(const dhi_piece *const *)right;
    if (a->file != b->file)
        return DHI_ORDER(a->file, b->file);
    if (a->at != b->at)
        return DHI_ORDER(a->at, b->at);
    return a->size != b->size ? DHI_ORDER(b->size, a->size) : DHI_ORDER(a->tier, b->tier);
}

static const char *word_for(const dhi_piece *piece) {
    return piece->kind == DHI_BYTES_PADDING ? "a segment" : dhi_byte_kind_name(piece->kind);
}

static dhm_status refuse_overlap(const dhi_layout *layout, const dhi_piece *earlier,
                                 const dhi_piece *later, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_binary(&layout->files.items[later->file].input, error);
    return dhi_cursor_fail(&cursor, (size_t)later->at, DHM_ERROR_MALFORMED,
                           "corrupt: bytes %" PRIu64 " to %" PRIu64 " (%s) overlap bytes %" PRIu64
                           " to %" PRIu64 " (%s)",
                           later->at, later->at + later->size, word_for(later), earlier->at,
                           earlier->at + earlier->size, word_for(earlier));
}

dhm_status dhi_tally_pieces(dhi_layout *layout, dhm_error *error) {
    dhi_piece *around[DHI_TIER_LEAF + 1]; /* their tiers rise, so no more can be open */
    size_t depth = 0;
    dhi_sort((void *)layout->pieces.items, layout->pieces.count, sizeof(dhi_piece *), by_place);
    for (size_t i = 0; i < layout->pieces.count; i++) {
        dhi_piece *piece = layout->pieces.items[i];
        while (depth && (around[depth - 1]->file != piece->file ||
                         around[depth - 1]->at + around[depth - 1]->size <= piece->at))
            depth--;
        dhi_piece *outer = depth ? around[depth - 1] : NULL;
        if (outer &&
            (outer->tier >= piece->tier || piece->at + piece->size > outer->at + outer->size))
            return refuse_overlap(layout, outer, piece, error);
        if (outer)
            outer->own -= piece->size;
        piece->own = piece->size;
        around[depth++] = piece;
    }
    return DHM_OK;
}
