/* The pass table's check of its own order. */
#include "api/passes.h"
#include "tests/support/passes.h"

struct table {
    struct pass rows[MAX_PASSES];
    uint32_t count;
};

static struct table real_table(void)
{
    struct table table = {0};

    for (; pass_at(table.count); table.count++)
        table.rows[table.count] = *pass_at(table.count);
    return table;
}

static struct pass *find(struct table *table, const char *name)
{
    uint32_t row = 0;

    while (strcmp(table->rows[row].name, name) != 0)
        assert_true(++row < table->count);
    return &table->rows[row];
}

static void expect_fault(const struct table *table, const char *pass, const char *need)
{
    const struct order_fault fault = pass_check_order(table->rows, table->count);

    assert_non_null(fault.pass);
    assert_string_equal(fault.pass, pass);
    assert_string_equal(fault.need, need);
}

static void expect_fault_if_swapped(const char *a, const char *b, const char *pass,
                                    const char *need)
{
    struct table table = real_table();
    struct pass *first = find(&table, a), *second = find(&table, b);
    const struct pass kept = *first;

    *first = *second;
    *second = kept;
    expect_fault(&table, pass, need);
}

static void real_order_is_right(void **state)
{
    const struct table table = real_table();

    (void)state;
    assert_null(pass_check_order(table.rows, table.count).pass);
}

static void pass_ahead_of_what_it_needs_is_caught(void **state)
{
    (void)state;
    expect_fault_if_swapped("linkage", "purge", "purge", "roots and stack calls are known");
    expect_fault_if_swapped("slm", "atomics", "atomics", "shared local memory is laid out");
    expect_fault_if_swapped("rotate", "overlap", "overlap", "loops are tested at their bottom");
}

static void fact_that_a_later_pass_ends_is_caught(void **state)
{
    (void)state;
    expect_fault_if_swapped("addressing", "queries", "addressing",
                            "every pointer can be traced to its variable");
    expect_fault_if_swapped("workarounds", "scoreboard", "encode", "every dependency has its wait");
}

static void required_pass_cannot_count_on_an_optional_one(void **state)
{
    struct table table = real_table();

    (void)state;
    find(&table, "copies")->flags = PASS_OPTIMISES;
    expect_fault(&table, "generic", "block copies are loads and stores");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_order_is_right),
        cmocka_unit_test(pass_ahead_of_what_it_needs_is_caught),
        cmocka_unit_test(fact_that_a_later_pass_ends_is_caught),
        cmocka_unit_test(required_pass_cannot_count_on_an_optional_one),
    };

    return cmocka_run_group_tests_name("order", tests, NULL, NULL);
}
