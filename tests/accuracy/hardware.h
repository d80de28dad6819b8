/* The approximate instructions that routines use, with a choice of error. */
#ifndef TESTS_ACCURACY_HARDWARE_H
#define TESTS_ACCURACY_HARDWARE_H

#include <stdbool.h>

#include "builtins/routines/approximations.h"

/* All but the first are as far off as the documentation allows. */
enum hardware_error { ERROR_NONE, ERROR_HIGH, ERROR_LOW, ERROR_MIXED, HARDWARE_ERROR_COUNT };

extern enum hardware_error hardware_error;
extern bool hardware_was_inexact; /* set when the choice matters */

#endif
