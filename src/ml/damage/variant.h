#ifndef TARE_ML_DAMAGE_VARIANT_H
#define TARE_ML_DAMAGE_VARIANT_H

/* A layer's name follows this, in the name of a metric. */
#define TARE_SHARE_PREFIX "damage_share/"

#endif
