/* Roughly how many machine instructions an instruction becomes. */
#ifndef OPT_COST_H
#define OPT_COST_H

#include "ir/ir.h"

uint32_t opt_cost(const struct ir_func *func, const struct ir_inst *inst);

#endif
