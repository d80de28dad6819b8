/* The routines that floats and doubles share, in terms of a format_ file's types and operations.
 * Each part may use those before it. */
#include "builtins/routines/parts.h"

#include "builtins/routines/exact.h"

#include "builtins/routines/rounded.h"

#include "builtins/routines/remainder.h"

#include "builtins/routines/exponential.h"

#include "builtins/routines/logarithm.h"

#include "builtins/routines/power.h"

#include "builtins/routines/reduction.h"

#include "builtins/routines/trigonometric.h"

#include "builtins/routines/inverse_trigonometric.h"

#include "builtins/routines/special.h"
