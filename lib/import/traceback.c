#include "import/traceback.h"

#include "base/number.h"

static bool add_frame(dhi_arena *arena, dhi_str line, dhi_frame_vec *frames) {
    static const char after_file[] = "\", line ";
    size_t end =
        dhi_str_strip_prefix(&line, "File \"") ? dhi_str_find_last(line, after_file) : DHI_NOWHERE;
    if (end == DHI_NOWHERE)
        return true;
    dhi_str rest = dhi_str_from(line, end + strlen(after_file));
    dhi_str digits = {0};
    int64_t number;
    dhi_str_split(&rest, ',', &digits);
    if (!dhi_parse_integer(digits, &number) || number < 0 || number > UINT32_MAX)
        return true;
    bool has_function = dhi_str_strip_prefix(&rest, " in ");
    dhm_frame frame = {dhi_arena_text(arena, dhi_str_first(line, end)), (uint32_t)number,
                       has_function ? dhi_arena_text(arena, rest) : NULL};
    return frame.file && (frame.function || !has_function) && dhi_vec_push(frames, frame);
}

bool dhi_read_traceback(dhi_arena *arena, dhi_str traceback, dhi_frame_vec *frames) {
    for (dhi_str line; dhi_str_split(&traceback, '\n', &line);)
        if (!add_frame(arena, dhi_str_trim(line), frames))
            return false;
    return true;
}
