/* A JSON or YAML document as one cJSON tree, whose values know where they were written.
 *
 * YAML scalars other than null are strings in the tree: the accessors decide what an unquoted one
 * means, so that `name: 0` is text and `id: 0` a number. Aliases and merge keys are expanded.
 * Repeated keys are kept, in order. */
#ifndef DHI_BASE_DOCUMENT_H
#define DHI_BASE_DOCUMENT_H

#include "base/input.h"
#include "base/vec.h"

#include <cJSON.h>

typedef struct dhi_mark {
    uint32_t line, column;
    uint32_t key_line, key_column;
    bool unquoted;
} dhi_mark;

typedef struct dhi_document {
    cJSON *root; /* NULL where the document is empty */
    const dhi_input *input;
    DHI_VEC(dhi_mark) marks; /* YAML only; a value's `valueint` is its position here */
    dhm_error *error;
} dhi_document;

/* `input` is decoded UTF-8 and outlives the document. Free the document even after a failure. */
dhm_status dhi_document_parse(dhi_document *document, const dhi_input *input, dhm_error *error);
dhm_status dhi_document_parse_yaml(dhi_document *document, const dhi_input *input,
                                   dhm_error *error);
void dhi_document_free(dhi_document *document);

/* Sets the error, at a value or at its key; NULL stands for the document's start. */
void dhi_document_error(const dhi_document *document, const cJSON *item, bool at_key,
                        dhm_status status, const char *format, ...) DHI_PRINTF(5, 6);
#define dhi_document_fail(document, item, ...)                                                     \
    (dhi_document_error(document, item, false, DHM_ERROR_MALFORMED, __VA_ARGS__),                  \
     DHM_ERROR_MALFORMED)
#define dhi_document_fail_key(document, item, ...)                                                 \
    (dhi_document_error(document, item, true, DHM_ERROR_MALFORMED, __VA_ARGS__),                   \
     DHM_ERROR_MALFORMED)

/* Whether the value is a YAML scalar written without quotes. */
bool dhi_document_is_unquoted(const dhi_document *document, const cJSON *item);

/* Each is false where the value is not of that type. Integers lie within 2^53 of zero, and booleans
 * are YAML 1.1's. */
bool dhi_document_integer(const dhi_document *document, const cJSON *item, int64_t *value);
bool dhi_document_bool(const dhi_document *document, const cJSON *item, bool *value);

#endif
