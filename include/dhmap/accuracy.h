/* Compares the tensors of two runs of a model, and names the op at which they part.
 * Part of libdhmap-profile. See error.h for errors and threads. */
#ifndef DHMAP_ACCURACY_H
#define DHMAP_ACCURACY_H

#include <dhmap/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `version` of the JSON result. */
#define DHM_ACCURACY_VERSION 1

/* One side of a comparison: tensors, named by the source ops that made them. */
typedef struct dhm_tensors dhm_tensors;

/* Only `size` and `path` are required. */
typedef struct dhm_tensors_options {
    size_t size; /* sizeof(dhm_tensors_options) */
    /* A run's folder, a trace with logged tensors, or a safetensors file. A folder that holds a run
     * and such a file means its run. */
    const char *path;
    /* A run's other files. Those that are not given are looked for in its folder. With a
     * safetensors file, the map names the program's outputs that are saved as "output:N". */
    const char *map;
    const char *program;
    const char *buffer;
    const char *method; /* the one that ran, where the files cannot tell */
    bool force; /* turn the evidence that these files do not belong together into a warning */

    /* In place of files: `path` is then only a name, and nothing is looked for. These are borrowed
     * until the tensors are freed. */
    const void *bytes;
    size_t byte_count;
    const void *buffer_bytes;
    size_t buffer_byte_count;
    const dhm_map *opened_map;
} dhm_tensors_options;

#define DHM_TENSORS(...)                                                                           \
    (&(const dhm_tensors_options){.size = sizeof(dhm_tensors_options), __VA_ARGS__})

/* The caller frees the tensors, whose files stay mapped until then. Fails with DHM_ERROR_NOT_FOUND
 * where a run logged no tensors or lacks its map or buffer, DHM_ERROR_MISMATCH where those are
 * another run's, and as dhm_files_find and dhm_map_open do. */
dhm_status dhm_tensors_open(const dhm_tensors_options *options, dhm_tensors **tensors,
                            dhm_error *error);
void dhm_tensors_free(dhm_tensors *tensors);

/* The path of each file that was read, then NULL. The tensors own it. */
const char *dhm_tensors_file(const dhm_tensors *tensors, size_t position);

/* How much error is to be expected. Each is coarser than the one before. */
typedef enum dhm_precision {
    DHM_PRECISION_FROM_FILES = 0,
    DHM_PRECISION_FLOAT = 1,
    DHM_PRECISION_FP16 = 2,
    DHM_PRECISION_BF16 = 3,
    DHM_PRECISION_INT8 = 4
} dhm_precision;

/* "float", "fp16", "bf16" or "int8", and NULL for any other value. The strings are static. */
const char *dhm_precision_name(dhm_precision precision);

typedef struct dhm_accuracy_options {
    size_t size; /* sizeof(dhm_accuracy_options) */
    dhm_precision precision;
    bool force; /* turn the evidence that the inputs differ into a warning */
} dhm_accuracy_options;

#define DHM_ACCURACY(...)                                                                          \
    (&(const dhm_accuracy_options){.size = sizeof(dhm_accuracy_options), __VA_ARGS__})

typedef struct dhm_accuracy dhm_accuracy;

/* With a NULL `reference`, lists the test's tensors. `options` may be NULL. The caller frees the
 * result before either side. Fails with DHM_ERROR_MISMATCH where the sides share no method or no
 * op, or were given different inputs. */
dhm_status dhm_accuracy_new(const dhm_tensors *reference, const dhm_tensors *test,
                            const dhm_accuracy_options *options, dhm_accuracy **accuracy,
                            dhm_error *error);
void dhm_accuracy_free(dhm_accuracy *accuracy);

typedef enum dhm_accuracy_verdict {
    DHM_ACCURACY_AGREES = 0,
    DHM_ACCURACY_DIVERGES = 1,
    DHM_ACCURACY_INCONCLUSIVE = 2, /* too little was observed */
    DHM_ACCURACY_LISTED = 3        /* there was one side, and no NaN or Inf spoils it */
} dhm_accuracy_verdict;

/* One output of one source op, over all runs. Only the library makes this struct and the next, so
 * that later releases can append fields. */
typedef struct dhm_point {
    const char *method; /* may be NULL */
    const char *key;    /* "module:op:ordinal:output", as the reference has it */
    const char *module;
    const char *op;         /* NULL where a tensor's name does not say */
    const dhm_frame *frame; /* may be NULL */
    const char *test_key;   /* differs where the op was folded or replaced */
    const int64_t *shape;
    size_t rank;
    const char *dtype; /* the test's, like the range and the counts of NaN and Inf */
    double min, max;   /* of the finite elements; NaN where there are none */
    uint64_t nan, inf;
    /* The figures are over the elements that are finite on both sides, and NaN where there are
     * none. `sqnr_db` is infinite where there is no error. */
    uint64_t compared;
    double max_abs_error, mse, sqnr_db, cosine;
    uint64_t mismatched; /* for indices and truth values: how many differ */
} dhm_point;

typedef struct dhm_culprit {
    const dhm_point *point;
    const char *reason;
    /* The keys of the unobserved ops since the previous points, any of which may be at fault. */
    const char *const *span;
    size_t span_count;
} dhm_culprit;

/* DHM_ACCURACY_INCONCLUSIVE and DHM_PRECISION_FROM_FILES for NULL. */
dhm_accuracy_verdict dhm_accuracy_get_verdict(const dhm_accuracy *accuracy);
dhm_precision dhm_accuracy_precision(const dhm_accuracy *accuracy);

/* The result owns what these return. Each yields NULL past the end, and for NULL. Points and
 * culprits are in source order. */
const dhm_point *dhm_accuracy_point(const dhm_accuracy *accuracy, size_t position);
const dhm_culprit *dhm_accuracy_culprit(const dhm_accuracy *accuracy, size_t position);

/* The keys of tensors that were logged, but whose bytes are not in the buffer. */
const char *dhm_accuracy_missing(const dhm_accuracy *accuracy, size_t position);

/* The keys of tensors that have no counterpart on the other side. */
const char *dhm_accuracy_unpaired(const dhm_accuracy *accuracy, size_t position);

/* Those of reading either side, and of comparing them. */
const char *dhm_accuracy_warning(const dhm_accuracy *accuracy, size_t position);

/* The name of each format, then NULL. The strings are static. "safetensors" is binary: it holds the
 * test's value of each point, dequantized, under the point's key. */
const char *dhm_accuracy_format(size_t position);

/* Of the options, which may be NULL, this reads the format, the colour and those for "html". The
 * caller finishes the output. An unknown format fails with DHM_ERROR_ARGUMENT. */
dhm_status dhm_accuracy_print(const dhm_accuracy *accuracy, const dhm_report_options *options,
                              dhm_output *output, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
