/* How an ALU instruction runs on the host's vector unit. It is worked out once, with the op. */
#ifndef SIM_VECTOR_PLAN_H
#define SIM_VECTOR_PLAN_H

#include <stdbool.h>
#include <stdint.h>

struct stage;
union lanes;

/* Changes one operand's lanes in place, or computes the result's from the sources'. */
typedef void vector_step(struct stage *stage, union lanes *lanes);

enum source_form {
    FORM_DIRECT, /* packed dwords, as they are */
    FORM_IMMEDIATE,
    FORM_SCALAR,
    FORM_DWORD_APART, /* with a modifier, or narrower than a dword */
    FORM_PACKED_WORDS,
    FORM_OTHER,
};

/* An element's value is ((bits & kept) ^ flipped) + added. That one formula extends, negates and
 * takes a float's magnitude. An immediate's value is in `added`. */
struct vector_source {
    uint64_t kept, flipped, added;
    uint32_t element_mask; /* up to a dword's worth */
    uint16_t base;
    uint8_t form;
};

struct planned_step {
    vector_step *run;
    uint16_t needless_in; /* a bit of cr0 */
    uint8_t slot;
};

enum { MAX_VECTOR_STEPS = 16, ROUNDING_OF_CR0 = 4 };

struct vector_plan {
    struct vector_source sources[3];
    uint8_t source_count, step_count;
    uint8_t kernel, wide_kernel; /* that a fused handler may use: enum kernel, enum wide_kernel */
    uint8_t signed_sources;      /* a bit for each, in a multiplication that keeps the upper half */
    bool gives_high_product;
    bool has_usual_result; /* packed dwords or a scalar, and no more than the kernel implies */
    uint8_t rounding;      /* enum rounding, or ROUNDING_OF_CR0 */
    bool is_copy;          /* the result is as unwritten as the source, bit for bit */
    bool sets_flag;
    bool has_own_acc;  /* the accumulator gets other lanes than the result's */
    bool has_acc_high; /* and upper halves other than zero */
    struct planned_step steps[MAX_VECTOR_STEPS];
};

#endif
