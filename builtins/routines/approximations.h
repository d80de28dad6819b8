/* The device's approximations. Tests supply them, with the error that they want to model. */
#ifndef BUILTINS_ROUTINES_APPROXIMATIONS_H
#define BUILTINS_ROUTINES_APPROXIMATIONS_H

float hardware_rcp(float x);
float hardware_sqrt(float x);
float hardware_rsqrt(float x);
float hardware_exp2(float x);
float hardware_log2(float x);
float hardware_sin(float x);
float hardware_cos(float x);

#endif
