#include "ml/checkpoint/chain.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/unit.h"

enum {
    MOST_LAYERS = 10000
};

/* No peak is over three times the sum, so each is exact as a double, and in JSON. */
static const uint64_t most_bytes = (uint64_t)1 << 51;
static const double longest_s = 1e15;

static tare_status add_sizes(uint64_t *total, uint64_t one, uint64_t other)
{
    if (one > most_bytes || other > most_bytes || *total + one + other > most_bytes)
        return tare_fail(TARE_ERR_ARGUMENT, "the sizes add up to more than the limit, 2^51 bytes");
    *total += one + other;
    return TARE_OK;
}

tare_status tare_chain_new(tare_chain **out, uint64_t input_bytes, uint64_t workspace_bytes)
{
    uint64_t total = 0;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(add_sizes(&total, input_bytes, workspace_bytes));

    tare_chain *chain = calloc(1, sizeof *chain);
    if (!chain ||
        tare_reserve(&chain->links.at, &chain->capacity, 1, sizeof(tare_link)) != TARE_OK) {
        free(chain);
        return tare_fail_memory();
    }
    chain->links.at[0] = (tare_link){.output = input_bytes};
    chain->links.workspace = workspace_bytes;
    chain->total_bytes = total;
    *out = chain;
    return TARE_OK;
}

void tare_chain_free(tare_chain *chain)
{
    if (!chain)
        return;
    tare_list_clear(&chain->names, free);
    free(chain->links.at);
    free(chain);
}

static tare_status check_time(double seconds, const char *pass)
{
    if (seconds >= 0 && seconds <= longest_s)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "the %s time is %g: it must be from 0 to %g seconds", pass,
                     seconds, longest_s);
}

tare_status tare_chain_add_layer(tare_chain *chain, const tare_chain_layer *layer)
{
    tare_chain_layer given = TARE_CHAIN_LAYER_INIT;
    TARE_REQUIRE(chain);
    TARE_REQUIRE(layer);
    TARE_TRY(tare_options_copy(&given, sizeof given, layer));

    tare_links *links = &chain->links;
    uint64_t total = chain->total_bytes;
    if (links->count == MOST_LAYERS)
        return tare_fail(TARE_ERR_ARGUMENT, "a chain has at most %d layers", MOST_LAYERS);
    TARE_TRY(check_time(given.forward_s, "forward"));
    TARE_TRY(check_time(given.backward_s, "backward"));
    TARE_TRY(add_sizes(&total, given.output_bytes, given.saved_bytes));
    TARE_TRY(tare_reserve(&links->at, &chain->capacity, links->count + 2, sizeof(tare_link)));
    TARE_TRY(tare_list_printf(&chain->names, "%s", given.name ? given.name : ""));
    links->at[++links->count] =
        (tare_link){given.forward_s, given.backward_s, given.output_bytes, given.saved_bytes};
    chain->total_bytes = total;
    return TARE_OK;
}

tare_status tare_chain_get_layer(tare_chain_layer *out, const tare_chain *chain, size_t layer)
{
    TARE_REQUIRE(out);
    TARE_REQUIRE(chain);
    if (layer < 1 || layer > chain->links.count)
        return tare_fail(TARE_ERR_ARGUMENT, "there is no layer %zu: they count from 1 to %zu",
                         layer, chain->links.count);

    const tare_link *link = &chain->links.at[layer];
    return tare_options_fill(out, &(tare_chain_layer){sizeof *out, chain->names.items[layer - 1],
                                                      link->forward_s, link->backward_s,
                                                      link->output, link->tape});
}

tare_status tare_chain_get_info(tare_chain_info *out, const tare_chain *chain)
{
    TARE_REQUIRE(out);
    TARE_REQUIRE(chain);

    const tare_links *links = &chain->links;
    tare_chain_info info = {
        .size = sizeof info,
        .layer_count = links->count,
        .input_bytes = links->at[0].output,
        .workspace_bytes = links->workspace,
        .store_all_bytes = tare_base_bytes(links) + tare_store_all_need(links, 1, links->count),
        .min_budget_bytes = tare_base_bytes(links) + tare_least_need(links, 1, links->count)};
    for (size_t i = 1; i <= links->count; i++)
        info.store_all_s += links->at[i].forward_s + links->at[i].backward_s;
    return tare_options_fill(out, &info);
}

tare_status tare_chain_parse_budget(uint64_t *out, const tare_chain *chain, const char *text)
{
    tare_chain_info info = TARE_CHAIN_INFO_INIT;
    TARE_REQUIRE(out);
    TARE_REQUIRE(text);
    TARE_TRY(tare_chain_get_info(&info, chain));
    return tare_parse_budget(out, text, info.store_all_bytes);
}

tare_status tare_links_copy(tare_links *out, const tare_links *links)
{
    size_t size = (links->count + 1) * sizeof(tare_link);

    *out = (tare_links){malloc(size), links->count, links->workspace};
    if (!out->at)
        return tare_fail_memory();
    memcpy(out->at, links->at, size);
    return TARE_OK;
}

tare_status tare_chain_check(const tare_chain *chain)
{
    if (chain && chain->links.count > 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "the chain %s", chain ? "has no layers" : "is NULL");
}

uint64_t tare_store_all_need(const tare_links *links, size_t first, size_t last)
{
    uint64_t need = 0, below = 0;

    for (size_t i = first; i <= last; i++) {
        need = tare_larger(need, below + tare_backward_need(links, i));
        below += links->at[i].output + links->at[i].tape;
    }
    return need;
}

uint64_t tare_least_need(const tare_links *links, size_t first, size_t last)
{
    uint64_t need = 0;

    for (size_t i = first; i <= last; i++) {
        uint64_t input = i > first ? links->at[i - 1].output : 0;
        need = tare_larger(need, input + tare_backward_need(links, i));
    }
    return need;
}
