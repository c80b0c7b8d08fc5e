/* Standings as JSON (docs/analyze/ranking.md). */
#include <tare/rank.h>

#include "core/json/json_writer.h"
#include "core/model/schema.h"

/* null if the gap is unknown. */
static void put_whether(tare_json_writer *json, const char *key, tare_gap gap, tare_gap wanted)
{
    tare_json_key(json, key);
    tare_json_verbatim(json, gap == TARE_GAP_UNKNOWN ? "null" : gap == wanted ? "true" : "false");
}

static void put_benchmark(tare_json_writer *json, const tare_benchmark *benchmark)
{
    tare_json_put_text(json, "name", benchmark->name);
    tare_json_put_text(json, "scenario", benchmark->scenario);
    tare_json_key(json, "tags");
    tare_json_texts(json, benchmark->tags);
}

static void write_entry(tare_json_writer *json, const tare_rank_entry *entry)
{
    tare_json_open_one_line(json, '{');
    tare_json_put_text(json, "label", entry->label);
    if (entry->rank == 0) {
        tare_json_put_text(json, "reason", entry->reason);
    } else {
        tare_json_put_number(json, "value", entry->value);
        tare_json_put_count(json, "rank", entry->rank);
        put_whether(json, "is_best", entry->rank == 1 ? TARE_GAP_TIE : TARE_GAP_CLEAR,
                    TARE_GAP_TIE);
        tare_json_put_number(json, "delta_from_best", 100 * entry->behind);
        tare_json_put_number(json, "ratio", entry->ratio);
        tare_json_put_number(json, "standard_error", entry->standard_error);
        put_whether(json, "tied_with_best", entry->to_best, TARE_GAP_TIE);
        put_whether(json, "tied_with_previous", entry->to_previous, TARE_GAP_TIE);
        tare_json_put_number(json, "p_value", entry->p_value);
    }
    tare_json_put_count(json, "contender", entry->contender);
    tare_json_close(json, '}');
}

static void write_ranking(tare_json_writer *json, const tare_ranking *ranking)
{
    const tare_rank_entry *entry;
    size_t i = 0;

    tare_json_open(json, '{');
    if (ranking->benchmark) {
        put_benchmark(json, ranking->benchmark);
    } else {
        tare_json_put_text(json, "method", ranking->method);
        tare_json_put_count(json, "benchmarks", ranking->benchmark_count);
    }
    tare_json_put_text(json, "metric", ranking->metric);
    tare_json_put_text(json, "unit", ranking->unit);
    tare_json_put_text(
        json, "direction",
        ranking->direction == TARE_DIRECTION_INFO ? NULL : tare_direction_name(ranking->direction));
    put_whether(json, "significant", ranking->lead, TARE_GAP_CLEAR);
    tare_json_open_member(json, "entries", '[');
    for (; (entry = tare_ranking_entry_at(ranking, i)) && entry->rank > 0; i++)
        write_entry(json, entry);
    tare_json_close(json, ']');
    tare_json_open_member(json, "unranked", '[');
    for (; (entry = tare_ranking_entry_at(ranking, i)); i++)
        write_entry(json, entry);
    tare_json_close(json, ']');
    tare_json_close(json, '}');
}

static void put_labels(tare_json_writer *json, const char *key, const tare_front *front,
                       bool on_front)
{
    tare_json_open_member(json, key, '[');
    for (size_t i = 0; i < front->count; i++) {
        if (front->on_front[i] == on_front)
            tare_json_text(json, front->labels[i]);
    }
    tare_json_close(json, ']');
}

static void write_front(tare_json_writer *json, const tare_front *front)
{
    tare_json_open(json, '{');
    put_benchmark(json, front->benchmark);
    tare_json_open_member(json, "metrics", '[');
    for (size_t i = 0; i < front->metric_count; i++)
        tare_json_text(json, front->metrics[i]);
    tare_json_close(json, ']');
    put_labels(json, "front", front, true);
    put_labels(json, "dominated", front, false);
    tare_json_close(json, '}');
}

static void write_curve(tare_json_writer *json, const tare_curve *curve)
{
    tare_json_open(json, '{');
    put_benchmark(json, curve->benchmark);
    tare_json_put_text(json, "label", curve->label);
    tare_json_put_text(json, "size_tag", curve->size_tag);
    tare_json_put_text(json, "metric", curve->metric);
    tare_json_put_text(json, "unit", curve->unit);
    tare_json_put_number(json, "least_size", curve->least_size);
    tare_json_put_number(json, "greatest_size", curve->greatest_size);
    tare_json_put_number(json, "coefficient", curve->law.coefficient);
    tare_json_put_number(json, "exponent", curve->law.exponent);
    tare_json_put_number(json, "r_squared", curve->law.r_squared);
    tare_json_put_text(json, "complexity", curve->law.complexity);
    tare_json_put_number(json, "exponent_lower", curve->law.lower);
    tare_json_put_number(json, "exponent_upper", curve->law.upper);
    tare_json_put_count(json, "used", curve->law.used);
    tare_json_put_count(json, "dropped", curve->law.dropped);
    tare_json_close(json, '}');
}

tare_status tare_standings_to_json(char **out, const tare_standings *standings)
{
    tare_json_writer json = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(standings);

    tare_json_open(&json, '{');
    tare_json_open_member(&json, "rankings", '[');
    for (size_t i = 0; tare_standings_ranking_at(standings, i); i++)
        write_ranking(&json, tare_standings_ranking_at(standings, i));
    tare_json_close(&json, ']');
    tare_json_open_member(&json, "means", '[');
    for (size_t i = 0; tare_standings_mean_at(standings, i); i++)
        write_ranking(&json, tare_standings_mean_at(standings, i));
    tare_json_close(&json, ']');
    tare_json_key(&json, "score");
    if (tare_standings_score(standings))
        write_ranking(&json, tare_standings_score(standings));
    else
        tare_json_text(&json, NULL);
    tare_json_open_member(&json, "pareto", '[');
    for (size_t i = 0; tare_standings_front_at(standings, i); i++)
        write_front(&json, tare_standings_front_at(standings, i));
    tare_json_close(&json, ']');
    tare_json_open_member(&json, "scaling", '[');
    for (size_t i = 0; tare_standings_curve_at(standings, i); i++)
        write_curve(&json, tare_standings_curve_at(standings, i));
    tare_json_close(&json, ']');
    tare_json_open_member(&json, "warnings", '[');
    for (size_t i = 0; tare_standings_warning_at(standings, i); i++)
        tare_json_text(&json, tare_standings_warning_at(standings, i));
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    return tare_buffer_finish(out, &json.out);
}
