#include "report/spell_work.h"

#include "correlate/work.h"

#include <inttypes.h>
#include <math.h>

static void append_dtype(char text[DHI_SPELLING_SIZE], const char *dtype) {
    static const char *const brief[][2] = {
        {"float", "f"}, {"bfloat", "bf"}, {"int", "i"}, {"uint", "u"}, {"complex", "c"}};
    dhi_str rest = dhi_str_of(dtype);
    for (size_t i = 0; i < DHI_COUNT(brief) && !text[0]; i++)
        if (dhi_str_strip_prefix(&rest, brief[i][0]))
            dhi_append(text, DHI_SPELLING_SIZE, "", "%s", brief[i][1]);
    dhi_append(text, DHI_SPELLING_SIZE, "", "%.*s", DHI_STR_ARGS(rest));
}

/* The buffer may end inside a character of the user's. */
static const char *whole_characters(char *text) {
    text[dhi_utf8_prefix(dhi_str_of(text))] = '\0';
    return text;
}

/* `dtype`, unless NULL, stands for the value's own. */
static const char *spell_value(const dhm_value *value, const char *dtype,
                               char text[DHI_SPELLING_SIZE]) {
    static const char times[] = "\xc3\x97";
    text[0] = '\0';
    if (value)
        append_dtype(text, dtype ? dtype : value->dtype);
    for (size_t i = 0; value && i < value->shape.rank; i++) {
        const char *symbol = dhm_value_symbol(value, i);
        if (value->shape.sizes[i] < 0)
            dhi_append(text, DHI_SPELLING_SIZE, i ? times : " ", "%s", symbol ? symbol : "?");
        else
            dhi_append(text, DHI_SPELLING_SIZE, i ? times : " ", "%" PRId64, value->shape.sizes[i]);
    }
    return whole_characters(text);
}

const char *dhi_spell_shape(const dhi_row *row, char text[DHI_SPELLING_SIZE]) {
    bool is_float = strstr(row->shown && row->shown->dtype ? row->shown->dtype : "", "float");
    bool is_narrowed =
        is_float && (!isnan(row->row.flops) || !dhi_is_integer_dtype(row->row.dtype));
    return spell_value(row->shown, is_narrowed ? row->row.dtype : NULL, text);
}

/* A name such as "Convolution (NHWC, QC8) IGEMM" starts with the op, and then the layout. */
static void append_variant(char text[DHI_SPELLING_SIZE], dhi_str kernel) {
    size_t open = dhi_str_find(kernel, " (");
    size_t close = dhi_str_find(kernel, ") ");
    if (open == DHI_NOWHERE || close == DHI_NOWHERE || close < open) {
        dhi_str_strip_prefix(&kernel, "aten::");
        dhi_append(text, DHI_SPELLING_SIZE, "", "%.*s", DHI_STR_ARGS(dhi_str_first(kernel, open)));
        return;
    }
    dhi_str types = dhi_str_from(dhi_str_first(kernel, close), open);
    dhi_str type;
    for (dhi_str_split(&types, ',', &type); dhi_str_split(&types, ',', &type);)
        dhi_append(text, DHI_SPELLING_SIZE, " ", "%.*s", DHI_STR_ARGS(dhi_str_trim(type)));
    if (!text[0])
        dhi_append(text, DHI_SPELLING_SIZE, "", "%.*s", DHI_STR_ARGS(dhi_str_first(kernel, open)));
    dhi_append(text, DHI_SPELLING_SIZE, " ", "%.*s", DHI_STR_ARGS(dhi_str_from(kernel, close + 2)));
}

const char *dhi_spell_kernels(const dhm_row *row, char text[DHI_SPELLING_SIZE]) {
    text[0] = '\0';
    if (row->kernel_count && !dhi_same(row->kernels[0], row->what->name))
        append_variant(text, dhi_str_of(row->kernels[0]));
    if (text[0] && row->kernel_count > 1)
        dhi_append(text, DHI_SPELLING_SIZE, " ", "+%zu", row->kernel_count - 1);
    return whole_characters(text);
}
