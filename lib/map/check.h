/* The inside of a list of findings, and the lints that fill one.
 *
 * A lint calls dhi_find for each fault, with its code and place, and never stops early. Ignored
 * codes and failed allocations are dealt with there, so the caller checks `failed` once. */
#ifndef DHI_CHECK_H
#define DHI_CHECK_H

#include "map/index.h"

#include <dhmap/check.h>

/* In the order of their names in check_findings.c. */
typedef enum dhi_code {
    DHI_FINGERPRINT_STALE,
    DHI_FINGERPRINT_UNCHECKED,
    DHI_PROGRAM_MISMATCH,
    DHI_GRAPH_MISSING,
    DHI_HANDLE_UNKNOWN,
    DHI_HANDLE_OUTSIDE_PARTITION,
    DHI_HANDLE_MISSING,
    DHI_HANDLE_REUSED,
    DHI_OP_UNCOVERED,
    DHI_OP_UNPLACED,
    DHI_ENTRIES_MISSING,
    DHI_LINK_UNRESOLVED,
    DHI_ID_UNLOGGABLE,
    DHI_ID_UNMAPPED,
    DHI_ID_AMBIGUOUS,
    DHI_ID_NEVER_LOGGED,
    DHI_COVERAGE_LOW,
    DHI_OP_MISMATCH,
    DHI_CODE_COUNT
} dhi_code;

struct dhm_findings {
    DHI_VEC(dhm_finding) list;
    bool ignored[DHI_CODE_COUNT];
    bool failed; /* an allocation did; remembered, so that a lint checks once */
    dhi_arena arena;
};

/* Where a finding is. Any field may be zero. */
typedef struct dhi_place {
    const dhm_method *method;
    const dhm_instruction *call;
    dhm_id id;
    const dhm_handle *handle; /* NULL for the node's */
    const dhm_node *node;
} dhi_place;

dhm_status dhi_findings_new(const dhm_check_options *options, dhm_findings **findings,
                            dhm_error *error);

void dhi_find(dhm_findings *findings, dhi_code code, dhm_severity severity, dhi_place place,
              const char *format, ...) DHI_PRINTF(5, 6);

/* Every lint that needs only the map. */
dhm_status dhi_check_methods(const dhm_map *map, dhm_findings *findings, dhm_error *error);

void dhi_check_nodes(const dhi_index *index, dhm_findings *findings);
void dhi_check_calls(const dhi_index *index, dhm_findings *findings);

/* Whether the node computes something, and so should have a handle and be run. */
bool dhi_node_is_operator(const dhm_node *node);

/* False for the nodes that an exporter adds with a neighbour's handle, wherever that was written.
 */
bool dhi_node_owns_handle(const dhm_node *node);

/* How the map shows that two nodes have different sources, as "modules"; or NULL where it does not.
 */
const char *dhi_source_difference(const dhm_node *a, const dhm_node *b);

/* Spells a node for a message, as "sin (aten.sin)". */
enum { DHI_NODE_TEXT_SIZE = 256 };
const char *dhi_node_spell(const dhm_node *node, char text[DHI_NODE_TEXT_SIZE]);

#endif
