/* Finds and loads IGC. Its name is ours too, so the dynamic loader cannot be asked for it. */
#define _GNU_SOURCE
#include "adapter/igc/igc.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MARK "spvgen adapter"

enum { FIRST_PAGE_BYTES = 4096 };

/* Linkers put notes first, so one read tells any copy of the adapter from IGC. */
__attribute__((used, section(".note.spvgen"), aligned(4))) static const struct {
    Elf64_Nhdr header;
    char name[16];
} mark = {{.n_namesz = sizeof MARK}, MARK};

static bool is_igc(const char *path)
{
    uint8_t start[FIRST_PAGE_BYTES];
    const int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return false;
    const ssize_t size = read(file, start, sizeof start);
    const struct bytes page = {start, size > 0 ? (size_t)size : 0};

    close(file);
    return page.size > EI_CLASS && is_container(page) && start[EI_CLASS] == ELFCLASS64 &&
           !contains(page, mark.name);
}

static char *find_in(const char *folder, const char *name)
{
    char *path;

    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return NULL;
    char *found = is_igc(path) ? realpath(path, NULL) : NULL;

    free(path);
    return found;
}

/* LD_LIBRARY_PATH's folders, then the system's. May be null. */
static Dl_serinfo *list_folders(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;

    if (program == NULL || dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0)
        return NULL;
    Dl_serinfo *list = malloc(size.dls_size);

    if (list != NULL && dlinfo(program, RTLD_DI_SERINFOSIZE, list) == 0 &&
        dlinfo(program, RTLD_DI_SERINFO, list) == 0)
        return list;
    free(list);
    return NULL;
}

static char *find_listed(const Dl_serinfo *list, const char *name, bool in_system)
{
    char *found = NULL;

    for (size_t i = 0; list != NULL && found == NULL && i < list->dls_cnt; i++) {
        const Dl_serpath *folders = list->dls_serpath;
        const char *folder = folders[i].dls_name;
        const bool is_system = strncmp(folder, "/lib", strlen("/lib")) == 0 ||
                               strncmp(folder, "/usr/lib", strlen("/usr/lib")) == 0;

        if (is_system == in_system)
            found = find_in(folder, name);
    }
    return found;
}

const char *igc_find(const char *name)
{
    /* Intel's own packages go here. The loader knows these from its cache, and lists neither. */
    static const char *const local_folders[] = {"/usr/local/lib", "/usr/local/lib64"};
    const char *given = secure_getenv("SPVGEN_IGC");

    if (given != NULL && given[0] != '\0')
        return is_igc(given) ? realpath(given, NULL) : NULL;
    Dl_serinfo *list = list_folders();
    const char *found = find_listed(list, name, false);

    for (size_t i = 0; found == NULL && i < sizeof local_folders / sizeof *local_folders; i++)
        found = find_in(local_folders[i], name);
    if (found == NULL)
        found = find_listed(list, name, true);
    free(list);
    return found;
}

/* As the driver loads it: the program may have another LLVM, and sanitizers forbid the flag. */
static struct cif_object *load(const char *path)
{
    void *library =
        dlopen(path, RTLD_LAZY | (getenv("DisableDeepBind") != NULL ? 0 : RTLD_DEEPBIND));
    struct cif_object *(*create_main)(void) =
        library != NULL ? dlsym(library, "CIFCreateMain") : NULL;

    if (create_main != NULL)
        return create_main();
    fprintf(stderr, "spvgen: cannot load IGC: %s\n", dlerror());
    return NULL;
}

static struct cif_object *create_twin(struct cif_object *igc, const struct device_context *context)
{
    struct cif_object *twin = ((const struct cif_methods *)igc->methods)
                                  ->create(igc, CIF_DEVICE_CONTEXT, context->object.version);

    if (twin == NULL)
        return NULL;
    const struct compiler_device_methods *methods = twin->methods;

    methods->set_timer_resolution(twin, context->timer_nanoseconds);
    for (size_t i = 0; i < DESCRIPTION_COUNT; i++) {
        const uint64_t version = context->descriptions[i].version;

        if (version != 0 && !recorder_repeat(context->descriptions[i].recorder,
                                             methods->describe[i](twin, version))) {
            cif_drop(twin);
            return NULL;
        }
    }
    return twin;
}

struct cif_object *igc_device(struct device_context *context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct cif_object *igc;
    static bool was_tried;
    const char *path = environment()->igc_path;

    pthread_mutex_lock(&lock);
    if (!was_tried && path != NULL)
        igc = load(path);
    was_tried = true;
    if (igc != NULL && context->igc == NULL)
        context->igc = create_twin(igc, context);
    struct cif_object *twin = context->igc;

    pthread_mutex_unlock(&lock);
    return twin;
}
