/* What a file is to a run, told from its content. */
#ifndef DHI_ROLE_H
#define DHI_ROLE_H

#include "base/input.h"

typedef enum dhi_file_role {
    DHI_FILE_OTHER,
    DHI_FILE_TRACE,
    DHI_FILE_TABLE, /* a plain table, which may be a trace, or something else altogether */
    DHI_FILE_PROGRAM,
    DHI_FILE_SIDECAR,
    DHI_FILE_RECORD, /* or any other source of a map */
    DHI_FILE_DATA,   /* the program's weights, or a run's logged tensors */
    DHI_FILE_ROLES
} dhi_file_role;

/* What is no regular file, or cannot be read, is DHI_FILE_OTHER: whoever reads it will say why.
 * Fails only for want of memory. */
dhm_status dhi_role_of_file(const char *path, dhi_file_role *role, dhm_error *error);

#endif
