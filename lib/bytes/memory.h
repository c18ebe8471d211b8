/* The inside of a dhm_memory. memory.c has the program's importer read its plans and finds each
 * peak, and memory_rows.c lists the tensors that are alive there. */
#ifndef DHI_BYTES_MEMORY_H
#define DHI_BYTES_MEMORY_H

#include "bytes/program.h"

#include <dhmap/memory.h>

typedef struct dhi_method_memory {
    dhm_method_memory shown;
    const dhi_memory_plan *plan;
} dhi_method_memory;

enum { DHI_MEMORY_NOTES = 5 };

struct dhm_memory {
    const char *program; /* its base name */
    dhi_memory_plans plans;
    DHI_VEC(dhi_method_memory) methods;
    const char *notes[DHI_MEMORY_NOTES + 1]; /* they end in NULL */
};

/* What to call the tensor: its own name, or its maker's op, or its role. */
const char *dhi_tensor_name(const dhi_planned_tensor *tensor);

/* Stores a new description of the origin. */
dhm_status dhi_describe_place(const dhi_origin *origin, dhi_arena *arena, dhm_memory_place **place,
                              dhm_error *error);

/* Gives the method, whose peak has been found, its rows. */
dhm_status dhi_list_live_tensors(dhi_method_memory *method, const dhi_selection *selection,
                                 size_t top, dhi_arena *arena, dhm_error *error);

#endif
