/* Every limit on input. Each lies far above real use; docs/project/limits.md lists them for users.
 */
#ifndef DHI_BASE_BOUNDS_H
#define DHI_BASE_BOUNDS_H

#include <stddef.h>

/* Levels of JSON, YAML or protobuf. */
#define DHI_MAX_NESTING 256

/* Levels of subgraphs. Each costs four levels of a sidecar's JSON. */
#define DHI_MAX_GRAPH_DEPTH 32

/* Compressed data may inflate to this size, or further while it stays within the ratio. */
#define DHI_MAX_INFLATED_BYTES ((size_t)256 << 20)
#define DHI_MAX_INFLATION_RATIO 100

/* A map or list is held whole, at about a hundred bytes for each key and value. A compressed one
 * may have this many, or more while they stay within so many for each of its bytes. */
#define DHI_MAX_PACKED_VALUES 4000000
#define DHI_MAX_VALUES_PER_PACKED_BYTE 16

/* Values, and bytes of text, that YAML aliases may stand for in one document. */
#define DHI_MAX_ALIAS_VALUES 1000000
#define DHI_MAX_ALIAS_BYTES ((size_t)64 << 20)

/* Offsets in a FlatBuffer can share data, so that a small file stands for a huge one. A reader may
 * visit this many times the file's size, a table counting as DHI_FLAT_TABLE_COST bytes. */
#define DHI_MAX_FLAT_EXPANSION 64
#define DHI_FLAT_TABLE_COST 256

/* There a compressed file counts as at most this many times its size, or padding that inflates
 * would multiply one limit by the other. */
#define DHI_FLAT_PACKED_RATIO 8

/* Events in one profile. */
#define DHI_MAX_EVENTS 2000000000U

/* Handles and identifiers that a composition may copy: two small maps can stand for a huge one. */
#define DHI_MAX_COMPOSED 20000000U

#endif
