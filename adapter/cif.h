/* Intel's Compiler Interface Framework as C sees it: reference-counted C++ objects, reached only
 * through their tables of virtual methods. The layouts follow IGC/AdaptorOCL in IGC's sources. */
#ifndef ADAPTER_CIF_H
#define ADAPTER_CIF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Interfaces and kinds of code are named by short strings, packed into 64 bits. */
#define CIF_BUFFER UINT64_C(0xfffe2429681d9502)
#define CIF_DEVICE_CONTEXT UINT64_C(0x015483dac4ed88c8)
#define CIF_TRANSLATION_CONTEXT UINT64_C(0x010233dac4ed88c8)
#define CIF_TRANSLATION_OUTPUT UINT64_C(0xffce8ed8233dac4e)
#define CIF_PLATFORM UINT64_C(0x7fffff645c59816f)
#define CIF_SYSTEM_INFO UINT64_C(0xffb8ad46e5896e66)
#define CIF_FEATURES UINT64_C(0x7fffe0b6c85d88c8)
#define CIF_REQUIREMENTS UINT64_C(0x01349b7b1c2d9502)
#define CIF_NO_INTERFACE UINT64_MAX
#define CIF_CODE_BINARY UINT64_C(0xffb501db486dac4e)
#define CIF_CODE_SPIRV UINT64_C(0x1fffffffff58a1f2)
#define CIF_CODE_CONTAINER UINT64_C(0x0fffffffffff9564)
#define CIF_PREEMPTION_ROUTINE UINT64_C(0x0fffffffffffc642)

/* What the driver looks up. */
__attribute__((visibility("default"))) struct cif_object *CIFCreateMain(void);

/* The start of each of our objects. Of another library's, only `methods` may be used. */
struct cif_object {
    const void *methods;
    _Atomic uint32_t references;
    uint64_t version;
    void (*destroy)(struct cif_object *self); /* frees what it owns; may be null */
};

/* The start of every table. */
struct cif_methods {
    void (*release)(struct cif_object *self);
    void (*retain)(struct cif_object *self);
    uint32_t (*count_references)(struct cif_object *self);
    uint64_t (*enabled_version)(struct cif_object *self);
    uint64_t (*underlying_version)(struct cif_object *self);
    bool (*supported_versions)(struct cif_object *self, uint64_t interface, uint64_t *oldest,
                               uint64_t *latest);
    void (*destructors[2])(void);
    struct cif_object *(*create)(struct cif_object *self, uint64_t interface, uint64_t version);
};

/* What follows it in every table but the main object's. Only IGC itself calls these. */
struct cif_private_methods {
    void (*implementation[2])(void);
};

#define CIF_METHODS                                                                         \
    .release = cif_release, .retain = cif_retain, .count_references = cif_count_references, \
    .enabled_version = cif_version, .underlying_version = cif_version

void cif_release(struct cif_object *self);
void cif_retain(struct cif_object *self);
uint32_t cif_count_references(struct cif_object *self);
uint64_t cif_version(struct cif_object *self);

/* Returns a zeroed object that starts with a cif_object, or null when memory runs out. */
void *cif_create(size_t size, const void *methods, uint64_t version,
                 void (*destroy)(struct cif_object *self));
/* Releases an object of any library. Accepts null. */
void cif_drop(struct cif_object *object);

struct cif_main_methods {
    struct cif_methods common;
    uint64_t (*binary_version)(struct cif_object *self);
    uint64_t (*find_incompatible)(struct cif_object *self, uint64_t interface,
                                  const uint64_t *requirements);
    bool (*find_supported_versions)(struct cif_object *self, uint64_t entry_interface,
                                    uint64_t interface, uint64_t *oldest, uint64_t *latest);
};

/* ---- Buffers. These functions take those of any library; null counts as empty. ---- */

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct cif_object *buffer_create(void);
struct bytes buffer_bytes(struct cif_object *buffer);
bool buffer_append(struct cif_object *buffer, const void *data, size_t size);
bool buffer_append_text(struct cif_object *buffer, const char *text);

/* ---- The result of a translation ---- */

struct output {
    struct cif_object object;
    bool is_successful;
    uint64_t code_type;
    struct cif_object *log;
    struct cif_object *code;
    struct cif_object *debug_data;
};

struct output_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    bool (*is_successful)(struct cif_object *self);
    bool (*has_warnings)(struct cif_object *self);
    uint64_t (*code_type)(struct cif_object *self);
    struct cif_object *(*log)(struct cif_object *self, uint64_t version);
    struct cif_object *(*code)(struct cif_object *self, uint64_t version);
    struct cif_object *(*debug_data)(struct cif_object *self, uint64_t version);
};

struct output *output_create(uint64_t code_type);

/* ---- What the driver tells the compiler about the GPU ---- */

enum { SETTING_COUNT = 64 }; /* more than the largest of these interfaces has */

/* An object that takes any number of settings. */
struct recorder {
    struct cif_object object;
    uint32_t getter_slot; /* the one method that asks instead; it gets 0 */
    struct {
        uint32_t values[SETTING_COUNT];
        bool is_set[SETTING_COUNT];
    } kept;
};

struct platform {
    uint32_t product_family;
    uint16_t pci_id;
    uint32_t ip_version; /* 0 from older drivers */
};

struct recorder *recorder_create(uint32_t getter_slot);
/* For a caller that will not read them. */
struct cif_object *ignored_settings_create(void);
/* Makes the same calls on another library's object. Returns false if that is null. */
bool recorder_repeat(const struct recorder *recorder, struct cif_object *other);
struct platform recorder_platform(const struct recorder *recorder);

#endif
