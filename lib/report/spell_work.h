/* A row's shape and kernels in a few characters, for the table and the page. */
#ifndef DHI_SPELL_WORK_H
#define DHI_SPELL_WORK_H

#include "view/view.h"

enum { DHI_SPELLING_SIZE = 120 };

/* The row's tensor, as in "i8 1x3x224x224", with the type that its kernels computed in where it was
 * quantized for them. Empty where it has none. */
const char *dhi_spell_shape(const dhi_row *row, char text[DHI_SPELLING_SIZE]);

/* What the costliest kernel adds to the op's name, such as "QC8 IGEMM", and how many more ran. */
const char *dhi_spell_kernels(const dhm_row *row, char text[DHI_SPELLING_SIZE]);

#endif
