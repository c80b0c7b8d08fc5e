#include <stdio.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/pattern.h"
#include "core/base/pattern_index.h"
#include "core/base/table.h"
#include "platform/system/program.h"
#include "support.h"

TEST(durations_take_units)
{
    double seconds;

    assert_ok(tare_parse_seconds(&seconds, "1.5"));
    assert_near(seconds, 1.5, 0);
    assert_ok(tare_parse_seconds(&seconds, "200ms"));
    assert_near(seconds, 0.2, 1e-15);
    assert_ok(tare_parse_seconds(&seconds, "2 min"));
    assert_near(seconds, 120, 0);

    const char *bad[] = {"", "ms", "-1", "nan", "inf", "3 days", "1e308h"};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_fails(tare_parse_seconds(&seconds, bad[i]), TARE_ERR_ARGUMENT, "not a duration");
}

TEST(a_bare_two_is_not_guessed_to_be_a_percentage)
{
    double fraction;

    assert_ok(tare_parse_fraction(&fraction, "2%"));
    assert_near(fraction, 0.02, 0);
    assert_ok(tare_parse_fraction(&fraction, "0.02"));
    assert_near(fraction, 0.02, 0);
    assert_fails(tare_parse_fraction(&fraction, "2"), TARE_ERR_ARGUMENT, "write 2% or 200%");
}

TEST(quantities_get_a_fitting_prefix)
{
    static const struct {
        double value;
        const char *unit, *text;
    } cases[] = {{0.012345678, "s", "12.35 ms"},
                 {0.99999e-3, "s", "1.000 ms"},
                 {3e-10, "s", "0.300 ns"},
                 {7200, "s", "7200 s"},
                 {512, "B", "512 B"},
                 {1.5 * 0x1p30, "B/s", "1.500 GiB/s"},
                 {2.5e6, "items/s", "2.500 M items/s"},
                 {-3.25, "MB", "-3.250 MB"},
                 {8, "", "8"},
                 {NAN, "s", "unknown"}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        tare_quantity shown = tare_format_quantity(cases[i].value, cases[i].unit);
        assert_string_equal(shown.text, cases[i].text);
    }
}

TEST(structs_of_other_releases_are_accepted_where_safe)
{
    struct {
        size_t size, first, second;
    } chosen = {sizeof chosen, 1, 2};
    size_t older[] = {2 * sizeof(size_t), 7}, newer[] = {4 * sizeof(size_t), 8, 9, 0};

    assert_ok(tare_options_copy(&chosen, sizeof chosen, older));
    assert_true(chosen.size == sizeof chosen && chosen.first == 7 && chosen.second == 2);
    assert_ok(tare_options_copy(&chosen, sizeof chosen, newer));
    assert_int_equal(chosen.second, 9);
    newer[3] = 1;
    assert_fails(tare_options_copy(&chosen, sizeof chosen, newer), TARE_ERR_ARGUMENT,
                 "later libtare");
    older[0] = 0;
    assert_fails(tare_options_copy(&chosen, sizeof chosen, older), TARE_ERR_ARGUMENT, "_INIT");
}

TEST(a_table_keeps_order_through_growth_and_removal)
{
    tare_table table = {0};
    char key[16];

    for (int i = 0; i < 2000; i++) {
        snprintf(key, sizeof key, "%d", i % 1000);
        assert_ok(tare_table_put(&table, key, strdup(key), free));
    }
    tare_table_remove(&table, "500", free);
    assert_int_equal(table.count, 999);
    assert_null(tare_table_get(&table, "500"));
    for (int i = 0; i < 999; i++) {
        snprintf(key, sizeof key, "%d", i + (i >= 500));
        assert_string_equal(tare_table_at(&table, (size_t)i), key);
        assert_string_equal(tare_table_get(&table, key), key);
    }
    tare_table_clear(&table, free);
}

TEST(only_shell_syntax_needs_a_shell)
{
    const char *direct[] = {"gzip -1 -c a.txt", "grep '$a|b' \"x y\"", "cc -DX=1 a\\ b\\;"};
    const char *shell[] = {"a | b",  "a > f", "X=1 a", "echo \"$X\"",
                           "ls *.c", "cd /",  "a\nb",  "ls ~"};

    for (size_t i = 0; i < COUNT(direct); i++)
        assert_false(tare_needs_shell(direct[i]));
    for (size_t i = 0; i < COUNT(shell); i++)
        assert_true(tare_needs_shell(shell[i]));
}

TEST(words_are_split_as_a_shell_would)
{
    static const char expected[] = "./x\0./x\0a b\0\0c\"d\0e\\f\0g h";
    tare_program program = {0};

    assert_ok(tare_program_parse(&program, " ./x 'a b' '' \"c\\\"d\" \"e\\f\"\tg\\ h", "none"));
    assert_int_equal(program.words.length, sizeof expected);
    assert_memory_equal(program.words.text, expected, sizeof expected);
    tare_program_clear(&program);
    assert_fails(tare_program_parse(&program, "./x 'a", "none"), TARE_ERR_ARGUMENT, "never closed");
}

TEST(a_lone_program_can_take_the_shell_s_place)
{
    const char *const places[][2] = {{"", "bench -f 'a|b;c' \"$X\" 2>&1"},
                                     {"A=1 B='x y' ", "./bench C=2"},
                                     {"A=$(cat a | tr '()' b) ", "bench"},
                                     {"cd a\\ b && export A=1; B=2 ", "./bench > log"}};
    const char *const none[] = {"a | b",    "a; b", "a && b", "cd a || b",
                                "cd a & b", "a &",  "(a)",    "trap x EXIT; a",
                                "cd a",     "A=1",  "a\nb",   "for i in 1; do a; done",
                                ""};
    char line[128];

    for (size_t i = 0; i < COUNT(places); i++) {
        snprintf(line, sizeof line, "%s%s", places[i][0], places[i][1]);
        assert_ptr_equal(tare_place_for_exec(line), line + strlen(places[i][0]));
    }
    for (size_t i = 0; i < COUNT(none); i++)
        assert_null(tare_place_for_exec(none[i]));
}

static void spell(char *out, unsigned number, const char *letters)
{
    for (; number > 0; number = (number - 1) / (unsigned)strlen(letters))
        *out++ = letters[(number - 1) % strlen(letters)];
    *out = '\0';
}

TEST(an_index_gives_every_pattern_that_matches_in_order)
{
    tare_pattern_index index = {0};
    tare_pattern_search search;
    char pattern[32], text[32];

    for (unsigned i = 0; i < 1500; i++) {
        spell(pattern, i * 7, "ab*?");
        assert_ok(tare_pattern_index_add(&index, pattern));
    }
    for (unsigned k = 0; k < 300; k++) {
        spell(text, k * k * k * 31, "ab");
        tare_pattern_search_begin(&search, &index, text);
        size_t next = tare_pattern_search_next(&search);
        for (unsigned i = 0; i < 1500; i++) {
            spell(pattern, i * 7, "ab*?");
            assert_true(next == i || !tare_pattern_matches(pattern, text));
            next = next == i ? tare_pattern_search_next(&search) : next;
        }
        assert_true(next == SIZE_MAX);
    }
    tare_pattern_index_clear(&index);
}

TEST(an_index_leaves_few_of_many_patterns_to_try)
{
    tare_pattern_index index = {0};
    tare_pattern_search search;
    char pattern[64];

    for (int i = 0; i < 10000; i++) {
        tare_format(pattern, sizeof pattern,
                    i % 2 ? "*/a long name/%d/*" : "group %d/a long name/7/x", i);
        assert_ok(tare_pattern_index_add(&index, pattern));
    }
    tare_pattern_search_begin(&search, &index, "group 1234/a long name/7/x");
    assert_in_range(search.count, 2, 50);
    tare_pattern_index_clear(&index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_program_can_take_the_shell_s_place),
        cmocka_unit_test(durations_take_units),
        cmocka_unit_test(a_bare_two_is_not_guessed_to_be_a_percentage),
        cmocka_unit_test(quantities_get_a_fitting_prefix),
        cmocka_unit_test(structs_of_other_releases_are_accepted_where_safe),
        cmocka_unit_test(a_table_keeps_order_through_growth_and_removal),
        cmocka_unit_test(an_index_gives_every_pattern_that_matches_in_order),
        cmocka_unit_test(an_index_leaves_few_of_many_patterns_to_try),
        cmocka_unit_test(only_shell_syntax_needs_a_shell),
        cmocka_unit_test(words_are_split_as_a_shell_would),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
