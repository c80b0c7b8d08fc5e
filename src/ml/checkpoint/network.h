/* Calling the user's network. */
#ifndef TARE_ML_CHECKPOINT_NETWORK_H
#define TARE_ML_CHECKPOINT_NETWORK_H

#include <tare/executor.h>

#include "ml/checkpoint/chain.h"

#define TARE_ALL_PARTS (TARE_PART_OUTPUT | TARE_PART_TAPE | TARE_PART_GRADIENT)

tare_status tare_network_accept(tare_network *out, const tare_network *given);

/* Offers the sizes in `link`, and takes back those that the callback reports. */
tare_status tare_network_forward(const tare_network *network, tare_forward_call call,
                                 tare_link *link);
tare_status tare_network_backward(const tare_network *network, size_t layer);
tare_status tare_network_save_random(const tare_network *network, size_t slot);
tare_status tare_network_restore_random(const tare_network *network, size_t slot);

#endif
