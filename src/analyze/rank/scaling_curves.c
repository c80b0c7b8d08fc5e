/* Scaling fits for the families of Points that differ in one number. Every number is tried as the
 * size, so a sweep over two parameters gives curves along both. */
#include <stdlib.h>
#include <string.h>

#include "analyze/rank/standings.h"
#include "core/base/number.h"
#include "core/model/identity.h"

enum {
    MOST_NUMBERS = 16 /* tried in one name, and in one Point's tags */
};

typedef struct numeral {
    const char *first, *end; /* `first` is NULL if there is none */
    double value;
} numeral;

/* A Point, and where its size is. */
typedef struct sized_point {
    const tare_point *point;
    double size;
    const char *tag;     /* or NULL */
    const char *numeral; /* in the name, if there is no tag */
} sized_point;

typedef struct family {
    sized_point first;
    tare_doubles sizes, values;
} family;

typedef struct owned_curve {
    tare_curve curve; /* first, so that a list of these is a list of curves */
    tare_benchmark benchmark;
    char *name;
    tare_map tags;
    double numbers[]; /* the sizes, and then the values */
} owned_curve;

static void clear_curve(owned_curve *curve)
{
    free(curve->name);
    tare_map_clear(&curve->tags);
}

void tare_curve_free(void *curve)
{
    clear_curve(curve);
    free(curve);
}

static void free_family(void *item)
{
    free(((family *)item)->sizes.values);
    free(((family *)item)->values.values);
    free(item);
}

/* Digits, perhaps with a fraction. strtod alone would read "64x64" and "1e3" in other ways. */
static numeral next_numeral(const char *text)
{
    static const char digits[] = "0123456789";
    numeral found = {.first = strpbrk(text, digits), .end = text};
    char copy[48];

    if (!found.first)
        return found;
    found.end = found.first + strspn(found.first, digits);
    if (*found.end == '.' && strspn(found.end + 1, digits) > 0)
        found.end += 1 + strspn(found.end + 1, digits);

    size_t length = (size_t)(found.end - found.first);
    found.value = NAN;
    if (length < sizeof copy) {
        tare_format(copy, sizeof copy, "%.*s", (int)length, found.first);
        found.value = tare_read_double(copy, NULL);
    }
    return found;
}

/* nvbench writes 64 as 2^6. */
static numeral next_size(const char *text)
{
    numeral base = next_numeral(text);
    if (!base.first || *base.end != '^' || base.end[1] < '0' || base.end[1] > '9')
        return base;

    numeral power = next_numeral(base.end);
    return (numeral){base.first, power.end, pow(base.value, power.value)};
}

/* NaN unless the whole text is a number. */
static double read_size(const char *text)
{
    numeral size = next_size(text);
    char *end;

    if (size.first == text && !*size.end)
        return size.value;
    size.value = tare_read_double(text, &end);
    return end == text || *end ? NAN : size.value;
}

/* The Point's identity without its size. A tag's value is often in the name as well. */
static tare_status describe(owned_curve *curve, const sized_point *each)
{
    const tare_point_info *info = tare_point_get_info(each->point);
    const tare_map *tags = tare_point_tags(each->point);
    const char *rest = info->name, *key;
    tare_buffer name = {0};

    for (numeral next; (next = next_size(rest)).first; rest = next.end) {
        bool is_size = each->tag ? next.value == each->size : next.first == each->numeral;
        tare_buffer_add_bytes(&name, rest, (size_t)((is_size ? next.first : next.end) - rest));
        tare_buffer_add(&name, is_size ? "{n}" : "");
    }
    tare_buffer_add(&name, rest);
    TARE_TRY(tare_buffer_finish(&curve->name, &name));
    curve->benchmark = (tare_benchmark){curve->name, info->scenario, &curve->tags};
    for (size_t i = 0; (key = tare_map_key_at(tags, i)); i++) {
        if (!each->tag || strcmp(key, each->tag) != 0)
            TARE_TRY(tare_map_set(&curve->tags, key, tare_map_get(tags, key)));
    }
    return TARE_OK;
}

static tare_status family_key(char **out, const sized_point *each)
{
    owned_curve described = {0};
    tare_buffer key = {0};
    tare_status status = describe(&described, each);

    if (status == TARE_OK) {
        tare_add_identity(&key, each->tag ? each->tag : "", "", NULL);
        tare_add_identity(&key, described.name, described.benchmark.scenario, &described.tags);
        status = tare_buffer_finish(out, &key);
    }
    clear_curve(&described);
    return status;
}

static tare_status join(tare_table *families, sized_point each, double value)
{
    tare_status status = TARE_OK;
    char *key;
    TARE_TRY(family_key(&key, &each));

    family *found = tare_table_get(families, key);
    if (!found) {
        found = calloc(1, sizeof *found);
        status = found ? tare_table_put(families, key, found, free_family) : tare_fail_memory();
    }
    free(key);
    TARE_TRY(status);
    if (found->sizes.count == 0)
        found->first = each;
    TARE_TRY(tare_doubles_push(&found->sizes, each.size));
    return tare_doubles_push(&found->values, value);
}

static tare_status join_each_family(tare_table *families, const tare_point *point,
                                    const char *size_tag, double value)
{
    const tare_map *tags = tare_point_tags(point);
    numeral next = next_size(tare_point_get_info(point)->name);
    const char *key;

    for (size_t i = 0, numbers = 0; numbers < MOST_NUMBERS && (key = tare_map_key_at(tags, i));
         i++) {
        double size = read_size(tare_map_get(tags, key));
        if (isnan(size) || (size_tag && strcmp(key, size_tag) != 0))
            continue;
        TARE_TRY(join(families, (sized_point){point, size, key, NULL}, value));
        numbers++;
    }
    for (size_t i = 0; !size_tag && next.first && i < MOST_NUMBERS; i++) {
        TARE_TRY(join(families, (sized_point){point, next.value, NULL, next.first}, value));
        next = next_size(next.end);
    }
    return TARE_OK;
}

static tare_status add_curve(const tare_rank_job *job, const family *points, tare_curve curve)
{
    const tare_doubles *sizes = &points->sizes;

    if (tare_fit_scaling(&curve.law, sizes->values, points->values.values, sizes->count) != TARE_OK)
        return TARE_OK; /* too few sizes, as for most numbers */
    curve.size_tag = points->first.tag;
    curve.least_size = INFINITY;
    for (size_t i = 0; i < sizes->count; i++) {
        if (sizes->values[i] > 0 && points->values.values[i] > 0) {
            curve.least_size = fmin(curve.least_size, sizes->values[i]);
            curve.greatest_size = fmax(curve.greatest_size, sizes->values[i]);
        }
    }

    owned_curve *added = calloc(1, sizeof *added + 2 * sizes->count * sizeof(double));
    if (!added)
        return tare_fail_memory();
    curve.count = sizes->count;
    curve.sizes = memcpy(added->numbers, sizes->values, curve.count * sizeof(double));
    curve.values =
        memcpy(added->numbers + curve.count, points->values.values, curve.count * sizeof(double));
    curve.benchmark = &added->benchmark;
    added->curve = curve;
    TARE_TRY(tare_list_push(&job->standings->curves, added, tare_curve_free));
    return describe(added, &points->first);
}

static tare_status fit_run(tare_table *families, const tare_rank_job *job, size_t run,
                           const tare_rank_column *column)
{
    double factor = tare_column_factor(column, job->runs[run]);
    const tare_contender *owner;
    const tare_point *point;
    TARE_TRY(tare_add_contender(&owner, job->standings, tare_rank_run_label(job, run)));

    for (size_t i = 0; (point = tare_run_point_at(job->runs[run], i)); i++) {
        const tare_metric *metric = tare_column_read(column, point);
        TARE_TRY(join_each_family(families, point, job->options.size_tag,
                                  metric ? metric->value * factor : NAN));
    }
    for (size_t i = 0; i < families->count; i++)
        TARE_TRY(add_curve(job, tare_table_at(families, i),
                           (tare_curve){.label = job->run_count > 1 ? owner->label : NULL,
                                        .metric = column->metric,
                                        .unit = column->unit}));
    return TARE_OK;
}

tare_status tare_fit_curves(const tare_rank_job *job)
{
    const char *tag = job->options.size_tag;
    const tare_rank_column *column;

    for (size_t i = 0; (column = tare_table_at(&job->standings->columns, i)); i++) {
        for (size_t run = 0; run < job->run_count; run++) {
            tare_table families = {0};
            tare_status status = fit_run(&families, job, run, column);
            tare_table_clear(&families, free_family);
            TARE_TRY(status);
        }
    }
    if (job->standings->curves.count > 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT,
                     "no benchmark has values at three sizes: a curve needs points that differ "
                     "only in a number in %s%s",
                     tag ? "the tag " : "a tag or in the name, as in sort/1024", tag ? tag : "");
}
