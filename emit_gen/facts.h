/* What the caller learns about a compiled kernel. */
#ifndef EMIT_GEN_FACTS_H
#define EMIT_GEN_FACTS_H

#include "emit_gen/width.h"
#include "spvgen.h"

/* Takes a unit whose width is chosen and whose slots are not yet assigned. */
void warn_of_pressure(const struct gen_unit *unit, struct width_choice choice);

/* Takes an encoded kernel. Also counts its statistics. */
void describe_kernel(const struct gen_unit *unit, spvgen_kernel *facts);

#endif
