/* Says in a sentence what could be saved, and where. */
#include "report/bytes/print.h"

#include <inttypes.h>

enum { NAMED = 3, PHRASE_SIZE = 400 };

/* "proj_out (aten.linear in ToyBackend)", or as much of it as is known. */
static const char *spell_reader(const dhi_piece *piece, char text[PHRASE_SIZE]) {
    const dhi_origin *origin = dhi_piece_origin(piece);
    const char *module = origin->node && origin->module && *origin->module ? origin->module : NULL;
    const char *op = dhi_origin_op(origin);
    char how[PHRASE_SIZE / 2] = "";
    if (op)
        dhi_append(how, sizeof how, "", "%.80s", op);
    if (origin->backend)
        dhi_append(how, sizeof how, " in ", "%.80s", origin->backend);
    const dhm_frame *frame = module ? NULL : dhi_origin_frame(origin);
    if (frame)
        dhi_append(how, sizeof how, " at ", "%.80s:%" PRIu32, dhi_base_name(frame->file),
                   frame->line);
    text[0] = '\0';
    if (module)
        dhi_append(text, PHRASE_SIZE, "", "%.150s (%s)", module, how);
    else
        dhi_append(text, PHRASE_SIZE, "", "%s", how[0] ? how : "no reader");
    return text;
}

static const char *spell_copies(const dhi_piece *first, const char *what, dhi_arena *arena) {
    char readers[NAMED * (PHRASE_SIZE + 16)] = "";
    char reader[PHRASE_SIZE];
    size_t count = 0;
    for (const dhi_piece *copy = first; copy; copy = copy->next_copy)
        if (count++ < NAMED)
            dhi_append(readers, sizeof readers, copy->next_copy ? ", " : " and ", "for %s",
                       spell_reader(copy, reader));
    if (count == 2)
        return dhi_arena_printf(arena, "%s is stored twice: %s", what, readers);
    return dhi_arena_printf(arena, "%s is stored %zu times: %s%s", what, count, readers,
                            count > NAMED ? " and others" : "");
}

const char *dhi_spell_finding(const dhi_size_finding *finding, dhi_arena *arena) {
    const dhi_piece *piece = finding->piece;
    char type[DHI_TYPE_SIZE];
    char amount[DHI_AMOUNT_SIZE];
    char reader[PHRASE_SIZE];
    char what[PHRASE_SIZE] = "";
    if (piece->name)
        dhi_append(what, sizeof what, "", "%.150s", piece->name);
    if (piece->dtype)
        dhi_append(what, sizeof what, ", ", "%s", dhi_spell_type(piece->dtype, piece->shape, type));
    dhi_append(what, sizeof what, "", "%s (%s)", what[0] ? "" : "a constant",
               dhi_spell_bytes(piece->size, amount));
    const char *sentence =
        finding->waste == DHI_DUPLICATE ? spell_copies(piece, what, arena)
        : finding->waste == DHI_UNREAD
            ? dhi_arena_printf(arena, "%s is stored, but nothing reads it", what)
            : dhi_arena_printf(arena, "%s for %s is not quantized, though the model is", what,
                               spell_reader(piece, reader));
    /* A name may have been cut within a character. */
    return sentence ? dhi_arena_text(arena, dhi_str_of(sentence)) : NULL;
}
