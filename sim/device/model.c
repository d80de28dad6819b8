/* The table of virtual GPUs. */
#include "sim/device/model.h"

#include <string.h>

static const struct model models[] = {
    {"skl", "skl", 0x1912, 9, 3, 8, WALKER_GPGPU, DRIVER_SYSTEM, MODEL_LEGACY},
    {"kbl", "kbl", 0x5912, 9, 3, 8, WALKER_GPGPU, DRIVER_SYSTEM, MODEL_LEGACY},
    {"cfl", "cfl", 0x3E92, 9, 3, 8, WALKER_GPGPU, DRIVER_SYSTEM, MODEL_LEGACY},
    {"bxt", "bxt", 0x5A84, 11, 3, 6, WALKER_GPGPU, DRIVER_SYSTEM,
     MODEL_LEGACY | MODEL_32_BIT_DRIVER},
    {"glk", "glk", 0x3184, 3, 3, 6, WALKER_GPGPU, DRIVER_SYSTEM,
     MODEL_LEGACY | MODEL_32_BIT_DRIVER},
    {"icllp", "icllp", 0x8A52, 7, 8, 8, WALKER_GPGPU, DRIVER_SYSTEM, MODEL_LEGACY},
    {"ehl", "ehl", 0x4571, 1, 4, 8, WALKER_GPGPU, DRIVER_SYSTEM,
     MODEL_LEGACY | MODEL_32_BIT_DRIVER | MODEL_36_BIT_ADDRESSES},
    {"tgllp", "tgllp", 0x9A49, 1, 6, 16, WALKER_GPGPU, DRIVER_SYSTEM, 0},
    {"rkl", "rkl", 0x4C8A, 1, 2, 16, WALKER_GPGPU, DRIVER_SYSTEM, 0},
    {"adl", "adl-p", 0x46A6, 12, 6, 16, WALKER_GPGPU, DRIVER_SYSTEM, 0},
    {"rpl", "adl-p", 0xA7A0, 4, 6, 16, WALKER_GPGPU, DRIVER_SYSTEM, 0},
    {"dg1", "dg1", 0x4905, 1, 6, 16, WALKER_GPGPU, DRIVER_SYSTEM, MODEL_LOCAL_MEMORY},
    {"dg2", "dg2", 0x56A0, 8, 32, 16, WALKER_XE, DRIVER_CURRENT, MODEL_LOCAL_MEMORY},
    {"mtl", "mtl-h", 0x7D55, 8, 8, 16, WALKER_XE, DRIVER_CURRENT, 0},
    {"arl", "arl", 0x7D51, 3, 8, 16, WALKER_XE, DRIVER_CURRENT, 0},
    {"arl-s", "mtl", 0x7D67, 6, 4, 16, WALKER_XE, DRIVER_CURRENT, 0},
    {"pvc", "pvc", 0x0BDA, 0x2F, 56, 8, WALKER_XE, DRIVER_CURRENT,
     MODEL_LOCAL_MEMORY | MODEL_NO_RENDER_ENGINE},
    {"bmg", "bmg", 0xE20B, 0, 8, 8, WALKER_XE2, DRIVER_CURRENT,
     MODEL_LOCAL_MEMORY | MODEL_WIDE_TIMESTAMPS},
    {"lnl", "lnl", 0x64A0, 4, 8, 8, WALKER_XE2, DRIVER_CURRENT, MODEL_WIDE_TIMESTAMPS},
    {"ptl", "ptl", 0xB080, 4, 12, 8, WALKER_XE2, DRIVER_CURRENT,
     MODEL_WIDE_TIMESTAMPS | MODEL_VARIABLE_REGISTERS},
};

const struct model *model_at(size_t index)
{
    return index < sizeof models / sizeof *models ? &models[index] : NULL;
}

const struct model *model_find(const char *name)
{
    const struct model *model;

    for (size_t i = 0; (model = model_at(i)) != NULL; i++) {
        if (strcmp(model->name, name) == 0)
            return model;
    }
    return NULL;
}
