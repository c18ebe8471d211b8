/* The list of inputs in cases.txt. */
#ifndef CASES_H
#define CASES_H

#include "base/input.h"

#include <dhmap/map.h>

enum { TRACE, MAP, PROGRAM, SLOTS, PATH_SIZE = 1024 };

/* An absent file has no name. */
typedef struct test_case {
    char name[64];
    char job[16];
    char paths[SLOTS][PATH_SIZE];
    dhi_input files[SLOTS];
    int fuzzed;         /* the slot that is marked, or -1 */
    dhm_map **kept_map; /* unless NULL, where the map stays from one exercise to the next */
} test_case;

/* Opens the case at `position`, from the folder that DHMAP_TESTS names. False past the last. */
bool case_open(size_t position, test_case *loaded);
void case_close(test_case *loaded);

#endif
