/* The layers of a model that OpenVINO compiled, as its counters and its executable graph list them.
 *
 * A reader adds each layer with the names of what it was made from. A layer that ran becomes an
 * event, whose site has the layer as its `detail`, and backend.c looks the names up. */
#ifndef DHI_OPENVINO_LAYERS_H
#define DHI_OPENVINO_LAYERS_H

#include "trace/trace.h"

#define DHI_OPENVINO "OpenVINO"

typedef struct dhi_openvino_name {
    dhi_str text;
    bool is_guessed; /* only its place in a table ties it to the layer */
    struct dhi_openvino_name *next;
} dhi_openvino_name;

typedef struct dhi_openvino_layer {
    const char *name, *type;
    dhi_openvino_name *names, *last_name;
    uint64_t batch, item_size;       /* its first result's first size, and the others' product */
    bool has_shape;                  /* which those two need */
    struct dhi_openvino_layer *next; /* in its file, whether it ran or not */
    const struct dhi_openvino_layer *first;
} dhi_openvino_layer;

/* Set the first two fields, and leave the rest zero. Failures stay in the cursor. */
typedef struct dhi_openvino_file {
    dhi_trace *trace;
    dhi_cursor *cursor;
    dhi_openvino_layer *layer; /* the last that was added */
    bool has_run;              /* clear it to start another run */
    uint32_t run;
    uint64_t elapsed;
    size_t timed; /* layers that took any time */
} dhi_openvino_file;

void dhi_openvino_add_layer(dhi_openvino_file *file, dhi_str name, dhi_str type);

/* These two apply to the last layer. */
void dhi_openvino_add_name(dhi_openvino_file *file, dhi_str name, bool is_guessed);
void dhi_openvino_add_time(dhi_openvino_file *file, uint64_t ns);

/* Refuses a file in which nothing took time, and returns the cursor's status. */
dhm_status dhi_openvino_finish(dhi_openvino_file *file);

#endif
