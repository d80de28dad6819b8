/* The approximate instructions that subset.h declares, with a choice of error. */
#ifndef TESTS_ACCURACY_HARDWARE_H
#define TESTS_ACCURACY_HARDWARE_H

#include <stdbool.h>

/* All but the first are as far off as the documentation allows. */
enum hardware_error { ERROR_NONE, ERROR_HIGH, ERROR_LOW, ERROR_MIXED, HARDWARE_ERROR_COUNT };

extern enum hardware_error hardware_error;
extern bool hardware_was_inexact; /* set when the choice matters */

float hardware_rcp(float x);
float hardware_sqrt(float x);
float hardware_rsqrt(float x);
float hardware_exp2(float x);
float hardware_log2(float x);
float hardware_sin(float x);
float hardware_cos(float x);

#endif
