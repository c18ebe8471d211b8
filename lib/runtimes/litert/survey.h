/* Attributes LiteRT's rows where the map came of a .tflite model.
 *
 * Each order in which rows ran is split by subgraph, and pass.h reads each part. A row keeps what
 * all its orders agree on. The model is refused where it is contradicted more than it fits. */
#ifndef DHI_LITERT_SURVEY_H
#define DHI_LITERT_SURVEY_H

#include "correlate/backend.h"
#include "runtimes/litert/reader.h"

/* Stores whether the map is such a one, and decides the operators' sites if so. */
dhm_status dhi_litert_survey(dhi_partition *partition, bool *has_model, dhm_error *error);

#endif
