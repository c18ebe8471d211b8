/* The spelling of paths, and the files and folders of the host. Names from the user or the
 * device are tidied and checked here, so that a result neither leaves its folder nor overwrites
 * an input. */
#ifndef CAPTURE_PATHS_H
#define CAPTURE_PATHS_H

#include "text.h"

/* The part after the last slash, which is what a pushed file is called on the device. */
const char *base_name(const char *path);

/* Whether the path is relative and has no "..", so that it stays within its directory. */
bool stays_within(const char *path);

/* Drops "." parts and spare slashes, in place, so that a name has one spelling. */
void tidy_path(char *path);

/* Whether `path` is `folder` or lies within it. Both are tidy. */
bool lies_in(const char *path, const char *folder);

/* Makes the folder that the first `size` bytes name, and those above it. */
bool make_folders(const char *path, size_t size);

/* False where `path` exists and is one of `inputs`, or lies within one that is a folder. */
bool spares_inputs(const char *path, const strings *inputs);

#endif
