/* What a file is to a run, told from its content. */
#ifndef DHI_ROLE_H
#define DHI_ROLE_H

#include "runtimes/registry.h"

/* What is no regular file, or cannot be read, is DHI_FILE_OTHER: whoever reads it will say why.
 * Fails only for want of memory. */
dhm_status dhi_role_of_file(const char *path, dhi_file_role *role, dhm_error *error);

#endif
