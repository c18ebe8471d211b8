/* What ran at a site, and what its name says of it. */
#include "correlate/work.h"

const char *dhi_kernel_of(const dhi_site *site) {
    bool only_dispatches = site->role == DHI_ROLE_KERNEL_CALL
                               ? !dhi_is_claim(site->what.match) && !site->kernel
                               : site->role != DHI_ROLE_WORK;
    if (only_dispatches || (site->what.backend && dhi_same(site->kernel, site->what.backend)))
        return NULL;
    if (site->kernel || site->type)
        return site->kernel ? site->kernel : site->type;
    return site->role == DHI_ROLE_KERNEL_CALL && site->what.op ? site->what.op
                                                               : dhi_readable_name(&site->what);
}

static const char *dtype_of_word(dhi_str word) {
    static const struct {
        const char *word, *dtype;
    } words[] = {{"F32", "float32"},   {"PF32", "float32"}, {"FP32", "float32"},
                 {"float", "float32"}, {"F16", "float16"},  {"PF16", "float16"},
                 {"FP16", "float16"},  {"half", "float16"}, {"BF16", "bfloat16"},
                 {"QS8", "int8"},      {"PQS8", "int8"},    {"QC8", "int8"},
                 {"QD8", "int8"},      {"QP8", "int8"},     {"QDU8", "uint8"},
                 {"QU8", "uint8"},     {"q8ta", "int8"},    {"dq8ca", "int8"}};
    for (size_t i = 0; i < DHI_COUNT(words); i++)
        if (dhi_str_is(word, words[i].word))
            return words[i].dtype;
    return NULL;
}

/* The first type in a name is that of the input, as in "Fully Connected (NC, QD8, F32, QC8W)". */
const char *dhi_dtype_in_name(const char *kernel) {
    for (const char *at = kernel; at && *at; at += *at != '\0') {
        dhi_str word = {at, strcspn(at, " ,()_")};
        if (dtype_of_word(word))
            return dtype_of_word(word);
        at += word.size;
    }
    return NULL;
}
