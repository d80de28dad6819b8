#include "tests/accuracy/sweep.h"

#include "builtins/routines/f32.h"

#define X(name, routine, reference) \
    float swept_##name(float x)     \
    {                               \
        return routine(x);          \
    }
SWEPT_FUNCTIONS(X)
