#include "import/traceback.h"

#include "base/number.h"

static void add_frame(dhi_cursor *cursor, dhi_arena *arena, dhi_str line, dhi_frame_vec *frames) {
    static const char after_file[] = "\", line ";
    size_t end =
        dhi_str_strip_prefix(&line, "File \"") ? dhi_str_find_last(line, after_file) : DHI_NOWHERE;
    if (end == DHI_NOWHERE)
        return;
    dhi_str rest = dhi_str_from(line, end + strlen(after_file));
    dhi_str digits = {0};
    int64_t number;
    dhi_str_split(&rest, ',', &digits);
    if (!dhi_parse_integer(digits, &number) || number < 0 || number > UINT32_MAX)
        return;
    bool has_function = dhi_str_strip_prefix(&rest, " in ");
    dhm_frame frame = {dhi_arena_text(arena, dhi_str_first(line, end)), (uint32_t)number,
                       has_function ? dhi_arena_text(arena, rest) : NULL};
    dhi_cursor_allocated(cursor, frame.file && (frame.function || !has_function) &&
                                     dhi_vec_push(frames, frame));
}

void dhi_read_traceback(dhi_cursor *cursor, dhi_arena *arena, dhi_str traceback,
                        dhi_frame_vec *frames) {
    for (dhi_str line; dhi_str_split(&traceback, '\n', &line);)
        add_frame(cursor, arena, dhi_str_trim(line), frames);
}
