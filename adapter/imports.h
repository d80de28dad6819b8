/* Redirects one loaded library's calls of a function, and no other's. Preloading could not: the
 * adapter is loaded late, and the driver loads its front end with RTLD_DEEPBIND. */
#ifndef ADAPTER_IMPORTS_H
#define ADAPTER_IMPORTS_H

#include <stdbool.h>

/* Takes any address in the library. Returns false if the system forbids the change. */
bool redirect_import(const void *library_address, const char *name, void (*replacement)(void));

#endif
