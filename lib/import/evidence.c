#include "import/evidence.h"

#include <stdio.h>

enum { MOST_EXAMPLES = 3 };

void dhi_evidence_contradict(dhi_evidence *evidence, const char *format, ...) {
    size_t earlier = evidence->contradictions++;
    if (evidence->is_decisive || earlier > MOST_EXAMPLES)
        return;
    char example[DHI_WHY_SIZE] = "and others";
    va_list arguments;
    va_start(arguments, format);
    if (earlier < MOST_EXAMPLES)
        (void)vsnprintf(example, sizeof example, format, arguments);
    va_end(arguments);
    dhi_append(evidence->examples, sizeof evidence->examples, "; ", "%s", example);
}

void dhi_evidence_rule_out(dhi_evidence *evidence, const char *format, ...) {
    evidence->contradictions++;
    if (evidence->is_decisive)
        return;
    evidence->is_decisive = true;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(evidence->examples, DHI_WHY_SIZE, format, arguments);
    va_end(arguments);
}

bool dhi_evidence_refutes(const dhi_evidence *evidence) {
    return evidence->is_decisive ||
           (evidence->contradictions > 1 && evidence->contradictions > evidence->agreements);
}
