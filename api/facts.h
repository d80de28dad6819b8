/* What the caller learns about a compiled kernel. */
#ifndef API_FACTS_H
#define API_FACTS_H

#include "api/width.h"
#include "spvgen.h"

/* These two take a unit whose width is chosen and whose slots are not yet assigned. */
void trace_pressure(const struct gen_unit *unit, spvgen_kernel *facts);
void warn_of_pressure(const struct gen_unit *unit, struct width_choice choice);

/* Takes an encoded kernel. Also counts its statistics. */
void describe_kernel(const struct gen_unit *unit, spvgen_kernel *facts);

#endif
