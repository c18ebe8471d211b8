/* What an ExecuTorch program says that a map does not keep. */
#ifndef DHI_EXECUTORCH_PTE_H
#define DHI_EXECUTORCH_PTE_H

#include "import/importer.h"

extern const dhi_importer dhi_pte_importer;

typedef DHI_VEC(const char *) dhi_pte_names;

/* Appends each operator that a method declares, called or not. The names live in the arena of
 * `map`; the caller frees the vector. */
dhm_status dhi_pte_operators(const dhi_input *input, dhm_map *map, dhi_pte_names *names,
                             dhm_error *error);

#endif
