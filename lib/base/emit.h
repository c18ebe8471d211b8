/* Builds our own JSON documents as cJSON trees.
 *
 * Each function adds a value to an object under `key`, which must outlive the tree, or to an array
 * where `key` is NULL. A failed allocation is remembered and a NULL parent is accepted, so that
 * callers check once, when they print. */
#ifndef DHI_BASE_EMIT_H
#define DHI_BASE_EMIT_H

#include "base/output.h"

#include <cJSON.h>
#include <stdbool.h>

typedef struct dhi_emit {
    cJSON *root; /* an object */
    bool failed;
} dhi_emit;

dhi_emit dhi_emit_start(void);

cJSON *dhi_emit_object(dhi_emit *emit, cJSON *parent, const char *key);
cJSON *dhi_emit_array(dhi_emit *emit, cJSON *parent, const char *key);
void dhi_emit_null(dhi_emit *emit, cJSON *parent, const char *key);
void dhi_emit_bool(dhi_emit *emit, cJSON *parent, const char *key, bool value);

/* `text` must be UTF-8 and outlive the tree; NULL becomes null. */
void dhi_emit_string(dhi_emit *emit, cJSON *parent, const char *key, const char *text);

/* Likewise, but the text is copied. */
void dhi_emit_copy(dhi_emit *emit, cJSON *parent, const char *key, const char *text);

/* Numbers are spelled here: cJSON would round large integers and follow the locale. A real that is
 * not finite becomes null. */
void dhi_emit_int(dhi_emit *emit, cJSON *parent, const char *key, int64_t value);
void dhi_emit_uint(dhi_emit *emit, cJSON *parent, const char *key, uint64_t value);
void dhi_emit_real(dhi_emit *emit, cJSON *parent, const char *key, double value);

void dhi_emit_numbers(dhi_emit *emit, cJSON *parent, const char *key, const uint32_t *values,
                      size_t count);
void dhi_emit_strings(dhi_emit *emit, cJSON *parent, const char *key, const char *const *values,
                      size_t count);

/* Prints and frees the tree. In its first `levels` levels, each object of a list gets a line; the
 * rest stays on one line, so that files diff well and stay small. 0 gives one line of JSONL. */
dhm_status dhi_emit_finish(dhi_emit *emit, int levels, dhm_output *output, dhm_error *error);

/* Writes `text` as a JSON string in which no character can act on a terminal or end a script. */
void dhi_json_quote(dhm_output *output, const char *text);

#endif
