/* Reads the fields of a protocol buffer in place. Nested bytes are not touched until they are
 * asked for, so a model's weights are never paged in.
 *
 * A message is a slice of a cursor's bytes. Loop over it with dhi_proto_next or dhi_proto_find,
 * and treat the `bytes` of a field as the next message. Failures stay in the cursor. */
#ifndef DHI_CODEC_PROTOBUF_H
#define DHI_CODEC_PROTOBUF_H

#include "base/cursor.h"

typedef enum dhi_proto_type {
    DHI_PROTO_VARINT = 0,
    DHI_PROTO_FIXED64 = 1,
    DHI_PROTO_BYTES = 2, /* also strings, messages and packed arrays */
    DHI_PROTO_FIXED32 = 5
} dhi_proto_type;

typedef struct dhi_proto_field {
    uint32_t number;
    dhi_proto_type type;
    uint64_t value; /* of a number */
    dhi_str bytes;  /* absent for a number */
} dhi_proto_field;

/* Takes the next field off `*message`, a slice of the cursor's bytes. False at its end, and on a
 * failure, which stops the cursor; `number` is then set if the field's tag could be read. */
bool dhi_proto_next(dhi_cursor *cursor, dhi_str *message, dhi_proto_field *field);

/* Takes fields up to the next one of this number that holds bytes. */
bool dhi_proto_find(dhi_cursor *cursor, dhi_str *message, uint32_t number, dhi_str *bytes);

/* The bytes of the last such field, as for one that is not repeated; absent where there is none. */
dhi_str dhi_proto_bytes(dhi_cursor *cursor, dhi_str message, uint32_t number);

#endif
