/* A device is anything with a POSIX shell that a client on the host can reach. Open it, make its
 * directory, use it through call.h, and close it even after a failure.
 *
 * Here and in the rest of this folder, a function that returns false has printed why. */
#ifndef CAPTURE_DEVICE_H
#define CAPTURE_DEVICE_H

#include "cli.h"
#include "text.h"

typedef enum transport { TRANSPORT_LOCAL, TRANSPORT_ADB, TRANSPORT_SSH } transport;

typedef struct device {
    transport transport;
    strings client; /* the words that start each of the client's command lines */
    bool verbose;
    char token[17]; /* random; it names the directory and marks the scripts' output */
    text directory;
    bool owns_directory;
    bool has_taskset;
} device;

/* Understands "local", "adb[:SERIAL]" and "ssh://HOST". Start from all zero but `verbose`. */
bool device_open(device *target, const char *name, const cli_words *ssh_options);

/* The transports' own parts of device_open. `serial` is NULL to pick the only device. */
bool adb_open(device *target, const char *serial);
bool ssh_open(device *target, const char *address, const cli_words *options);

/* Makes a fresh directory under `parent`, or under the usual place where that is NULL. */
bool device_make_directory(device *target, const char *parent);

/* Removes the directory, or with `keep` says where it is, and frees the rest. */
bool device_close(device *target, bool keep);

#endif
