#include "core/base/random.h"
#include "support.h"

enum {
    MOST_ROWS = 60,
    MOST_METRICS = 5
};

static bool dominates(const double *a, const double *b, const tare_direction *directions,
                      size_t width)
{
    bool better = false;

    for (size_t i = 0; i < width; i++) {
        double gain = directions[i] == TARE_DIRECTION_LOWER ? b[i] - a[i] : a[i] - b[i];
        if (gain < 0)
            return false;
        better |= gain > 0;
    }
    return better;
}

TEST(the_front_is_what_comparing_every_pair_gives)
{
    tare_random random = {7};

    for (size_t trial = 0; trial < 2000; trial++) {
        size_t width = 2 + trial % (MOST_METRICS - 1), count = 1 + trial / 4 % MOST_ROWS;
        uint64_t levels = 2 + tare_random_next(&random) % 12; /* few, so that ties abound */
        tare_direction directions[MOST_METRICS];
        double values[MOST_ROWS * MOST_METRICS];
        bool on_front[MOST_ROWS];

        for (size_t i = 0; i < width; i++)
            directions[i] = (tare_direction)(1 + tare_random_next(&random) % 2);
        for (size_t i = 0; i < count * width; i++)
            values[i] = (double)(tare_random_next(&random) % levels) - 3;
        assert_ok(tare_pareto_front(on_front, values, count, directions, width));
        for (size_t row = 0; row < count; row++) {
            bool beaten = false;
            for (size_t other = 0; other < count; other++)
                beaten |=
                    dominates(&values[other * width], &values[row * width], directions, width);
            assert_int_equal(on_front[row], !beaten);
        }
    }
}

TEST(bad_input_is_refused)
{
    tare_direction lower[] = {1, 1, 1, 1}, undirected[] = {1, 0};
    double values[] = {1, 2, 3, NAN};
    bool on_front[2];

    assert_fails(tare_pareto_front(on_front, values, 2, lower, 2), TARE_ERR_ARGUMENT, "index 1");
    assert_fails(tare_pareto_front(on_front, values, 1, undirected, 2), TARE_ERR_ARGUMENT,
                 "no direction");
    assert_fails(tare_pareto_front(on_front, values, 2, lower, 1), TARE_ERR_ARGUMENT, "two");
    assert_fails(tare_pareto_front(on_front, values, 50001, lower, 4), TARE_ERR_ARGUMENT, "limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_front_is_what_comparing_every_pair_gives),
        cmocka_unit_test(bad_input_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
