#include "core/base/number.h"
#include "core/base/secret.h"
#include "support.h"

TEST(passwords_go_and_all_else_stays)
{
    static const char *const cases[][2] = {
        {"psql postgresql://ann:pw@db:5432/x -c a:b@c",
         "psql postgresql://ann:*@db:5432/x -c a:b@c"},
        {"'postgres://ann:p@/w@db' postgres://b:12@db", "'postgres://ann:*@db' postgres://b:*@db"},
        {"postgresql://db/x?sslpassword=a:@&password=bb&port=1",
         "postgresql://db/x?sslpassword=*&password=*&port=1"},
        {"postgresql://ann:cut-short", "postgresql://ann:*"},
        {"postgresql://ann@db:5432/x postgres://db:1: no",
         "postgresql://ann@db:5432/x postgres://db:1: no"},
        {"postgresql://[::1]/x postgresql://a:@db postgres",
         "postgresql://[::1]/x postgresql://a:@db postgres"},
    };
    char text[100];

    for (size_t i = 0; i < COUNT(cases); i++) {
        tare_format(text, sizeof text, "%s", cases[i][0]);
        tare_hide_passwords(text);
        assert_string_equal(text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passwords_go_and_all_else_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
