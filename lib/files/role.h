/* Tells from its content what a file is to a run: a trace, a program, a map or data. find.c asks
 * this of each file that the user names or that lies in a folder, and then chooses among them. */
#ifndef DHI_FILES_ROLE_H
#define DHI_FILES_ROLE_H

#include "runtimes/registry.h"

/* What is no regular file, or cannot be read, is DHI_FILE_OTHER: whoever reads it will say why.
 * Fails only for want of memory. */
dhm_status dhi_role_of_file(const char *path, dhi_file_role *role, dhm_error *error);

/* The same for a file that is open and unpacked. `role` is left as it is where nothing fits, and
 * starts as DHI_FILE_OTHER. */
dhm_status dhi_role_of_content(const dhi_input *input, dhi_file_role *role);

#endif
