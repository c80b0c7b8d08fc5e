#include "support.h"

#include "core/base/random.h"
#include "render/label.h"
#include "render/renderer.h"

static char *render(tare_medium medium, void (*fill)(tare_doc *))
{
    tare_report_options options = {sizeof options, .markdown = medium == TARE_MARKDOWN};
    tare_doc doc;
    char *text;

    assert_ok(tare_doc_open(&doc, &text, &options));
    if (medium == TARE_PAGE)
        tare_doc_open_page(&doc);
    fill(&doc);
    tare_doc_section(&doc, NULL);
    assert_ok(tare_doc_finish(&text, &doc));
    return text;
}

static void fill_everything(tare_doc *doc)
{
    tare_doc_headline(doc, TARE_WORSE, "It is <slower>");
    tare_doc_section(doc, "Empty");
    tare_doc_section(doc, "Sizes");
    tare_doc_heading(doc, "a*b");
    TARE_COLUMNS(doc, {"size", TARE_NUMBERS}, {"name", .page_order = 1}, {"empty"},
                 {"", TARE_BARS, .unit = "B"});
    for (int i = 1; i <= 2; i++) {
        tare_doc_quantity(doc, TARE_PLAIN, 512 * i, "B");
        tare_doc_cell(doc, i == 1 ? TARE_STRONG : TARE_PLAIN, "x|%d", i);
        tare_doc_number(doc, TARE_PLAIN, NAN, "%g", NAN);
        tare_doc_range(doc, TARE_ACCENT, 512 * i, NAN, NAN);
    }
    tare_doc_end_table(doc);
    if (tare_doc_chart(doc, (tare_scale){"x", ""}, (tare_scale){"y", ""}, "A chart")) {
        tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_ACCENT, 1, 2}, "a dot");
        tare_doc_end_chart(doc);
    }
    tare_doc_lines(doc, TARE_PROSE, 2, "`@a` is\nslow");
    tare_doc_warning(doc, "busy");
}

TEST(one_document_renders_in_every_medium)
{
    char *text = render(TARE_TERMINAL, fill_everything);
    assert_string_equal(text, "It is <slower>\n\na*b\n"
                              "     size  name\n    512 B  x|1\n1.000 KiB  x|2\n"
                              "`@a` is\n  slow\nwarning: busy\n");
    tare_free(text);

    text = render(TARE_MARKDOWN, fill_everything);
    assert_string_equal(
        text, "### It is \\<slower\\>\n\n**a\\*b**\n\n"
              "| size | name |\n|--:|:--|\n| 512 B | **x\\|1** |\n| 1.000 KiB | x\\|2 |\n\n"
              "`@a` is slow\n\n> busy\n");
    tare_free(text);

    text = render(TARE_PAGE, fill_everything);
    const char *in_order[] = {"<h1 class=\"worse\">It is &#60;slower&#62;</h1>",
                              "<h2>Sizes</h2>",
                              ">a*b</h3>",
                              ">name</th>",
                              ">size</th>",
                              ">x|2</td>",
                              "data-key=\"1024\">1.000 KiB</td>",
                              "<rect",
                              "A chart",
                              "a dot: 1, 2",
                              "</figure></div>",
                              ">@a</code>",
                              "class=\"warning\">busy</p>"};
    const char *at = text;
    for (size_t i = 0; i < COUNT(in_order); i++) {
        assert_contains(at, in_order[i]);
        at = strstr(at, in_order[i]);
    }
    assert_null(strstr(text, "mpty"));
    tare_free(text);
}

static void fill_too_much(tare_doc *doc)
{
    TARE_COLUMNS(doc, {"row"});
    for (int i = 1; i <= 3005; i++)
        tare_doc_cell(doc, TARE_PLAIN, "row %d.", i);
    tare_doc_end_table(doc);
    for (int i = 0; i < 302; i++) {
        if (tare_doc_chart(doc, (tare_scale){"x", ""}, (tare_scale){"y", ""}, ""))
            tare_doc_end_chart(doc);
    }
}

TEST(a_page_says_what_it_leaves_out_and_a_terminal_leaves_out_nothing)
{
    char *text = render(TARE_PAGE, fill_too_much);

    assert_contains(text, "row 3000.");
    assert_null(strstr(text, "row 3001."));
    assert_contains(text, "And 5 more.");
    assert_contains(text, "2 more are not drawn");
    tare_free(text);
    text = render(TARE_TERMINAL, fill_too_much);
    assert_string_equal(strstr(text, "row 3005."), "row 3005.\n");
    tare_free(text);
}

TEST(titles_are_words)
{
    const char *cases[][2] = {{"cpu_percent", "CPU use"},
                              {"peak_gpu_memory_bytes", "Peak GPU memory"},
                              {"write_bytes_per_second", "Storage writes"},
                              {"bytes_per_second", "Bytes per second"},
                              {"bytes_copied", "Bytes copied"},
                              {"bytes", "Bytes"},
                              {"peak_rss_mb", "Peak RSS"},
                              {"cpus", "Cpus"},
                              {"mAP", "mAP"},
                              {"", ""}};
    char longest[1000] = "";

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(tare_metric_title(cases[i][0]).text, cases[i][1]);
    memset(longest, 'a', sizeof longest - 1);
    longest[158] = longest[400] = '_';
    assert_int_equal(strlen(tare_metric_title(longest).text), 159);
}

TEST(ticks_from_zero_have_at_most_two_digits)
{
    const char *units[] = {"B", "B/s", "MB", "s", "%", "items/s"};
    tare_random random = {1};

    for (size_t trial = 0; trial < 6000; trial++) {
        tare_scale scale = {"", units[trial % COUNT(units)], TARE_SCALE_FROM_ZERO};
        double ticks[TARE_MOST_TICKS];
        tare_scale_include(&scale, pow(10, 6 * tare_random_uniform(&random)));
        tare_scale_settle(&scale);
        size_t count = tare_scale_ticks(ticks, 6, &scale);
        assert_in_range(count, 2, 6);
        for (size_t i = 1; i < count; i++) {
            tare_quantity label = tare_scale_tick_label(&scale, ticks[i]);
            double number = strtod(label.text, NULL);
            double leading = number / pow(10, floor(log10(number)) - 1);
            if (fabs(leading - rint(leading)) > 1e-9)
                fail_msg("%s is not round", label.text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_document_renders_in_every_medium),
        cmocka_unit_test(a_page_says_what_it_leaves_out_and_a_terminal_leaves_out_nothing),
        cmocka_unit_test(titles_are_words),
        cmocka_unit_test(ticks_from_zero_have_at_most_two_digits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
