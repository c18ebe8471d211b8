/* Weighs what two files say of each other, such as a trace and a map, or a program and a record.
 *
 * Whoever compares them counts each claim that agrees and each that is contradicted. A
 * contradiction costs the row that it concerns, since a pass that ran after the record was taken
 * can cause one. The files are refused only where contradictions outweigh the agreement, or where
 * one is of a kind that no pass can cause. All zero is no evidence. */
#ifndef DHI_EVIDENCE_H
#define DHI_EVIDENCE_H

#include "base/error.h"

#include <stdbool.h>

/* Room for one example, such as "instruction 3 is sin.out, but the map has aten.cos there". */
enum { DHI_WHY_SIZE = 400 };

typedef struct dhi_evidence {
    size_t agreements, contradictions;
    bool is_decisive;
    /* The decisive contradiction, or else the first three and "and others". */
    char examples[3 * DHI_WHY_SIZE + 32];
} dhi_evidence;

void dhi_evidence_contradict(dhi_evidence *evidence, const char *format, ...) DHI_PRINTF(2, 3);

/* A contradiction that settles the matter by itself. */
void dhi_evidence_rule_out(dhi_evidence *evidence, const char *format, ...) DHI_PRINTF(2, 3);

/* Whether the files belong to different models. */
bool dhi_evidence_refutes(const dhi_evidence *evidence);

#endif
