/* Makes Intel's OpenCL C front end quick.
 *
 * Nearly all of its time goes to parsing two headers that declare every overload of every built-in
 * function. We give it copies without the functions that the program does not name, and poison
 * those names. Which names a program uses is only guessed, but a wrong guess cannot change its
 * meaning: clang refuses a poisoned name however it comes about, and whatever fails is compiled
 * again with the full headers. */
#ifndef ADAPTER_FRONT_END_FRONT_END_H
#define ADAPTER_FRONT_END_FRONT_END_H

/* Takes libigdfcl's handle. Only the first library that we understand is changed. */
void front_end_speed_up(void *library);
/* The same for one that the process has loaded by its usual name. */
void front_end_speed_up_loaded(void);

#endif
