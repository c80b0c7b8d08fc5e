#ifndef TARE_ML_CHECKPOINT_PLAN_H
#define TARE_ML_CHECKPOINT_PLAN_H

#include <tare/plan.h>

#include "ml/checkpoint/schedule.h"

struct tare_plan {
    const tare_chain *chain;
    tare_chain_info info;
    tare_list rows;
    bool is_curve, has_policy;
};

#endif
