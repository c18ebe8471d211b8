/* Makes one chosen allocation fail. */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include <stdbool.h>

/* Fails the allocation that comes after `position` others; none where that is negative. */
void allocator_arm(long position);

/* Returns whether the failure has happened, and calls it off otherwise. */
bool allocator_disarm(void);

/* Whether those of libyaml, libzip, zlib, xxHash and the C library count too. */
bool allocator_reaches_libraries(void);

#endif
