/* The ways of naming a device. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "target/target.h"

static void names_versions_and_ids_find_their_device(void **state)
{
    static const char *const cases[][2] = {
        {"tgllp", "tgllp"},  {"TGL", "tgllp"},      {"12.0.0", "tgllp"}, {"0x9A49", "tgllp"},
        {"acm_g10", "dg2"},  {"12.55.8", "dg2"},    {"12.55", "dg2"},    {"0x56a5", "acm-g11"},
        {"83902464", "bmg"}, {"bmg-g21-a0", "bmg"}, {"arl", "arl-h"},    {"rpl", "adl-s"}};

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_non_null(target_find(cases[i][0]));
        assert_string_equal(target_find(cases[i][0])->name, cases[i][1]);
    }
}

static void near_misses_find_nothing(void **state)
{
    static const char *const names[] = {"",      "tgllp2",  "12.",      "12.0.0.0",   "0x",
                                        "0x9a4", "0x19a49", "1036.0.0", "12.0.99999", "-12.0.0"};

    (void)state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_null(target_find(names[i]));
}

static void no_two_devices_share_a_name_or_number(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < target_count(); i++) {
        const struct target *target = target_at(i);
        char *end;

        assert_ptr_equal(target_find(target->name), target);
        assert_ptr_equal(target_find_ip_version(target->ip_version), target);
        for (const char *ids = target->pci_ids; *ids != '\0'; ids = end)
            assert_ptr_equal(target_find_pci_id((uint32_t)strtoul(ids, &end, 16)), target);
    }
}

static void a_name_may_mean_an_early_stepping(void **state)
{
    static const struct {
        const char *name;
        uint32_t revision;
    } cases[] = {{"dg2", 8},     {"12.55", 8},      {"0x56a0", 8},
                 {"12.55.1", 1}, {"dg2-g10-a0", 0}, {"DG2_G10_B0", 4}};

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t ip_version;

        assert_ptr_equal(target_find_stepping(cases[i].name, &ip_version), target_find("dg2"));
        assert_int_equal(ip_version, 12 << 22 | 55 << 14 | cases[i].revision);
    }
}

static void devices_without_a_row_have_a_reason(void **state)
{
    (void)state;
    assert_null(target_find("cri"));
    assert_non_null(target_find_refusal("CRI"));
    assert_ptr_equal(target_find_refusal("35.11.0"), target_find_refusal("cri"));
    assert_null(target_find_refusal("bmg"));
    assert_null(target_find_refusal(""));
}

static void a_typing_mistake_suggests_the_device(void **state)
{
    const struct target *nearest[3];

    (void)state;
    assert_in_range(target_suggest("tglpl", nearest, 3), 1, 3);
    assert_string_equal(nearest[0]->name, "tgllp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_versions_and_ids_find_their_device),
        cmocka_unit_test(near_misses_find_nothing),
        cmocka_unit_test(no_two_devices_share_a_name_or_number),
        cmocka_unit_test(a_name_may_mean_an_early_stepping),
        cmocka_unit_test(devices_without_a_row_have_a_reason),
        cmocka_unit_test(a_typing_mistake_suggests_the_device),
    };

    return cmocka_run_group_tests_name("target", tests, NULL, NULL);
}
