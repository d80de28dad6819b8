/* Preloaded into piglit's tester, which compiles a regular expression for every value that it
 * reads and would spend most of its time there. Each pattern is compiled once. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

struct entry {
    char *pattern;
    int flags;
    regex_t compiled;
    struct entry *next;
};

EXPORT int compile_once(regex_t *compiled, const char *pattern, int flags) __asm__("regcomp");
EXPORT void keep_compiled(regex_t *compiled) __asm__("regfree");

int compile_once(regex_t *compiled, const char *pattern, int flags)
{
    static struct entry *entries;

    for (const struct entry *entry = entries; entry != NULL; entry = entry->next) {
        if (entry->flags == flags && strcmp(entry->pattern, pattern) == 0) {
            *compiled = entry->compiled;
            return 0;
        }
    }
    int (*compile)(regex_t *, const char *, int) = dlsym(RTLD_NEXT, "regcomp");
    int error = compile(compiled, pattern, flags);
    struct entry *entry = error == 0 ? malloc(sizeof *entry) : NULL;

    if (entry != NULL) {
        *entry = (struct entry){strdup(pattern), flags, *compiled, entries};
        entries = entry;
    }
    return error;
}

void keep_compiled(regex_t *compiled)
{
    (void)compiled;
}
