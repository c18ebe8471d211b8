/* What fills a program's files: every byte has one label, and the rows sum to the files' size.
 * Part of libdhmap-profile. See error.h for errors and threads. */
#ifndef DHMAP_SIZE_H
#define DHMAP_SIZE_H

#include <dhmap/output.h>
#include <dhmap/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `version` of the JSON. */
#define DHM_SIZE_VERSION 1

/* Only `size` and a program are required. The map and any bytes must outlive the result; the rest
 * is borrowed for the call. */
typedef struct dhm_size_options {
    size_t size;         /* sizeof(dhm_size_options) */
    const char *program; /* a path ("-" is standard input), or only a name for the bytes */
    const void *program_bytes;
    size_t program_size;
    const dhm_map *map; /* as dhm_map_open gives it for this program; an ONNX model needs none */
    /* Files of weights. Of a folder, those are taken that the program needs. An ONNX model's are
     * otherwise looked for beside it. */
    const char *const *data;
    size_t data_count;
    const void *data_bytes; /* one more such file, in memory */
    size_t data_size;
} dhm_size_options;

#define DHM_SIZE(...) (&(const dhm_size_options){.size = sizeof(dhm_size_options), __VA_ARGS__})

typedef struct dhm_size dhm_size;

/* The caller frees the result, which keeps the files open. Fails with DHM_ERROR_UNRECOGNISED for a
 * program of another format, DHM_ERROR_MALFORMED where its parts overlap or leave a file, and
 * DHM_ERROR_MISMATCH for another program's map or weights. */
dhm_status dhm_size_read(const dhm_size_options *options, dhm_size **size, dhm_error *error);

/* NULL is harmless, and for it the accessors give 0 or NULL. */
void dhm_size_free(dhm_size *size);

uint64_t dhm_size_total(const dhm_size *size);

/* The bytes of the constants that are exact copies of others. */
uint64_t dhm_size_duplicated(const dhm_size *size);

/* The bytes of the constants that lie in a file that was not given. They are not in the total. */
uint64_t dhm_size_absent(const dhm_size *size);

/* The paths of the files that were counted, and the warnings. Each is NULL past the last, and lasts
 * as long as `size`. */
const char *dhm_size_file(const dhm_size *size, size_t position);
const char *dhm_size_warning(const dhm_size *size, size_t position);

/* "module", "op", "kind", "dtype" and "backend", then NULL. The strings are static. */
const char *dhm_size_by_name(size_t position);

/* Everything but `size` may be left zero. */
typedef struct dhm_size_view_options {
    size_t size;    /* sizeof(dhm_size_view_options) */
    const char *by; /* NULL is "module", or "kind" where a program has no source graph */
    size_t top;     /* keep this many rows, and one for the rest; 0 keeps all */
    const dhm_selection *selection; /* may be NULL; its statistic is not used */
    const dhm_size *base;           /* an older program: the rows then rank by their change */
    bool has_limit;
    double fail_above; /* the growth of the total that is allowed, in percent */
} dhm_size_view_options;

#define DHM_SIZE_VIEW(...)                                                                         \
    (&(const dhm_size_view_options){.size = sizeof(dhm_size_view_options), __VA_ARGS__})

/* Only the library makes rows, so that later releases can append fields. */
typedef struct dhm_size_row {
    const char *name;
    /* By module and op: that of the first op to read the constants, with "" for the model itself.
     * It is NULL for other bytes. */
    const char *module;
    const char *op, *source; /* by op; either may be NULL */
    uint64_t bytes;
    uint64_t weights; /* those of its bytes that are constants, scales included */
    uint64_t base;    /* its bytes in the base */
    size_t repeats;   /* the modules that were folded into it, or 0 */
    /* For a delegate's payload that is not looked into, the modules of its partition. */
    const char *const *modules;
    size_t module_count;
    bool is_rest; /* it stands for what `top` or the selection left out */
} dhm_size_row;

typedef struct dhm_size_view dhm_size_view;

/* The caller frees the view before `size` and the base. `options` may be NULL. Fails with
 * DHM_ERROR_ARGUMENT for a comparison that would mislead: by source where one side has none, or
 * with a limit where one side lacks its weights. */
dhm_status dhm_size_view_new(const dhm_size *size, const dhm_size_view_options *options,
                             dhm_size_view **view, dhm_error *error);
void dhm_size_view_free(dhm_size_view *view);

/* The largest first, and NULL past the last. The view owns them. */
const dhm_size_row *dhm_size_view_row(const dhm_size_view *view, size_t position);

/* Whether the total grew by more than the limit. */
bool dhm_size_view_exceeds(const dhm_size_view *view);

/* For sizes and for memory. Everything but `size` may be left zero. */
typedef struct dhm_bytes_print_options {
    size_t size;             /* sizeof(dhm_bytes_print_options) */
    const char *format;      /* NULL is "table" */
    bool colour;             /* for tables */
    const char *source_root; /* for the page of memory: the model's source files in it are shown */
} dhm_bytes_print_options;

#define DHM_BYTES_PRINT(...)                                                                       \
    (&(const dhm_bytes_print_options){.size = sizeof(dhm_bytes_print_options), __VA_ARGS__})

/* "table", "json", "html" and "pprof", then NULL. The strings are static. */
const char *dhm_size_format(size_t position);

/* The caller finishes the output. `options` may be NULL. "html" and "pprof" hold every constant
 * however the view groups them, and fail with DHM_ERROR_ARGUMENT where it has a base. */
dhm_status dhm_size_print(const dhm_size_view *view, const dhm_bytes_print_options *options,
                          dhm_output *output, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
