/* Redirects a loaded library's calls of a function. Preloading cannot: the driver loads its front
 * end with RTLD_DEEPBIND, and must, or its LLVM would meet the application's. */
#ifndef ADAPTER_FRONT_END_IMPORTS_H
#define ADAPTER_FRONT_END_IMPORTS_H

#include <stdbool.h>

/* Takes a handle from dlopen. Returns false, with nothing changed, if the library does not import
 * the function or the system forbids the change. */
bool redirect_import(void *library, const char *name, void (*replacement)(void));

#endif
