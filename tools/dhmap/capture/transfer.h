/* Files and folders, to and from the directory on the device. A run removes what the one before
 * left, pushes its inputs, and pulls its results. The calls are the same for every transport. */
#ifndef CAPTURE_TRANSFER_H
#define CAPTURE_TRANSFER_H

#include "device.h"

bool transfer_push(const device *target, const char *path);

/* Copies the file or folder `name` to the same name within `folder`, each file whole or not at all,
 * and adds the files' paths to `pulled`. It skips those that are there already. */
bool transfer_pull(const device *target, const char *name, const char *folder,
                   const strings *inputs, strings *pulled);

/* Removes these from the directory, but nothing that a link leads out of it to. */
bool transfer_remove(const device *target, const strings *names);

#endif
