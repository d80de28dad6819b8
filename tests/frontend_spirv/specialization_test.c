/* Listing specialization constants, which runtimes do before they give them values. */
#include "tests/support/passes.h"

#include "frontend_spirv/reader.h"
#include "frontend_spirv/spirv.h"

#define OP(name, ...)                                                                         \
    (uint32_t)(1 + COUNT_OF(((uint32_t[]){__VA_ARGS__}))) << SpvWordCountShift | SpvOp##name, \
        __VA_ARGS__

static void default_values_need_not_make_a_valid_module(void **state)
{
    enum { LONG = 1, BOOL, LENGTH, FLAG, ARRAY, BOUND };
    /* clang-format off */
    const uint32_t words[] = {
        SpvMagicNumber, 0x10000, 0, BOUND, 0,
        OP(MemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL),
        OP(Decorate, LENGTH, SpvDecorationSpecId, 9),
        OP(Decorate, FLAG, SpvDecorationSpecId, 4),
        OP(TypeInt, LONG, 64, 0),
        OP(SpecConstant, LONG, LENGTH, UINT32_MAX, UINT32_MAX),
        OP(TypeArray, ARRAY, LONG, LENGTH),
        OP(TypeBool, BOOL),
        OP(SpecConstantTrue, BOOL, FLAG),
    };
    /* clang-format on */
    const struct spirv_input input = {.bytes = words, .size_bytes = sizeof words};
    uint32_t count;
    const struct spirv_spec_constant *found = spirv_list_spec_constants(*state, &input, 1, &count);

    assert_int_equal(count, 2);
    assert_int_equal(found[0].id, 4);
    assert_int_equal(found[0].size_bytes, 1);
    assert_int_equal(found[1].id, 9);
    assert_int_equal(found[1].size_bytes, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {PASS_TEST(default_values_need_not_make_a_valid_module)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
