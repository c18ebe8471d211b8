/* All of libdhmap, the library for delegate compilers. */
#ifndef DHMAP_DHMAP_H
#define DHMAP_DHMAP_H

#include <dhmap/builder.h>
#include <dhmap/check.h>
#include <dhmap/compose.h>
#include <dhmap/error.h>
#include <dhmap/graph.h>
#include <dhmap/map.h>
#include <dhmap/output.h>
#include <dhmap/sidecar.h>
#include <dhmap/value.h>

#endif
