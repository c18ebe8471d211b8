/* A pprof profile: one sample a piece, whose stack is the modules and the op that read it. */
#include "report/bytes/print.h"
#include "report/pprof/writer.h"

static const char *checked(dhi_pprof *pprof, const char *made) {
    pprof->profile.failed |= !made;
    return made ? made : "";
}

static void write_sample(dhi_pprof *pprof, const dhi_piece *piece, const char *program) {
    const dhi_origin *origin = dhi_piece_origin(piece);
    bool has_source = dhi_piece_has_source(piece);
    dhi_arena arena = {0};
    dhi_wire stack = {0};
    dhi_wire sample = {0};
    if (dhi_piece_is_constant(piece) && dhi_origin_op(origin))
        dhi_pprof_frame(pprof, &stack, dhi_origin_op(origin), dhi_origin_frame(origin));
    if (!has_source)
        dhi_pprof_frame(pprof, &stack, checked(pprof, dhi_piece_label(piece, &arena)), NULL);
    dhi_pprof_modules(pprof, &stack,
                      has_source || piece->kind == DHI_BYTES_PAYLOAD ? origin->module : NULL);
    dhi_pprof_frame(pprof, &stack, program, NULL);
    const uint64_t values[] = {piece->own, piece->is_copy ? piece->own : 0};
    dhi_pprof_label(pprof, &sample, "kind", dhi_byte_kind_name(piece->kind));
    dhi_pprof_label(pprof, &sample, "dtype", piece->dtype);
    dhi_pprof_label(pprof, &sample, "backend", origin->backend);
    dhi_wire numbers = {0};
    for (size_t i = 0; i < DHI_COUNT(values); i++)
        dhi_pprof_value(&numbers, values[i]);
    dhi_pprof_sample(pprof, &sample, &stack, &numbers);
    dhi_arena_free(&arena);
}

dhm_status dhi_size_pprof(const dhm_size_view *view, const dhm_bytes_print_options *options,
                          dhm_output *output, dhm_error *error) {
    (void)options;
    const dhm_size *size = view->size;
    dhi_arena arena = {0};
    dhi_pprof pprof = {0};
    const char *program = checked(&pprof, dhi_file_title(size, 0, &arena));
    dhi_pprof_start(&pprof, program, "size");
    dhi_pprof_type(&pprof, "size", "bytes");
    dhi_pprof_type(&pprof, "duplicated", "bytes");
    if (size->warning)
        dhi_pprof_comment(&pprof, size->warning);
    for (size_t i = 0; i < size->layout.pieces.count && !pprof.profile.failed; i++)
        if (size->layout.pieces.items[i]->own)
            write_sample(&pprof, size->layout.pieces.items[i], program);
    dhi_arena_free(&arena);
    return dhi_pprof_finish(&pprof, output, error);
}
