#include "ml/checkpoint/network.h"

#include "core/base/options.h"

tare_status tare_network_accept(tare_network *out, const tare_network *given)
{
    *out = (tare_network)TARE_NETWORK_INIT;
    TARE_TRY(tare_options_copy(out, sizeof *out, given));
    if (!out->forward || !out->backward || !out->release)
        return tare_fail(TARE_ERR_ARGUMENT, "a network needs forward, backward and release");
    if (!out->save_random != !out->restore_random)
        return tare_fail(TARE_ERR_ARGUMENT, "give both save_random and restore_random, or neither");
    return TARE_OK;
}

static tare_status check(int code, const char *call, size_t number)
{
    return code ? tare_fail(TARE_ERR_WORKLOAD, "%s %zu returned %d", call, number, code) : TARE_OK;
}

tare_status tare_network_forward(const tare_network *network, tare_forward_call call,
                                 tare_link *link)
{
    call.output_bytes = link->output;
    call.saved_bytes = link->tape;

    tare_forward_call answer = call;
    TARE_TRY(check(network->forward(network->context, &answer), "forward of layer", call.layer));
    link->output = answer.output_bytes;
    if (call.record)
        link->tape = answer.saved_bytes;
    return TARE_OK;
}

tare_status tare_network_backward(const tare_network *network, size_t layer)
{
    return check(network->backward(network->context, layer), "backward of layer", layer);
}

tare_status tare_network_save_random(const tare_network *network, size_t slot)
{
    int code = network->save_random ? network->save_random(network->context, slot) : 0;

    return check(code, "save_random of slot", slot);
}

tare_status tare_network_restore_random(const tare_network *network, size_t slot)
{
    int code = network->restore_random ? network->restore_random(network->context, slot) : 0;

    return check(code, "restore_random of slot", slot);
}
