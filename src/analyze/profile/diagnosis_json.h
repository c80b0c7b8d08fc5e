#ifndef TARE_ANALYZE_PROFILE_DIAGNOSIS_JSON_H
#define TARE_ANALYZE_PROFILE_DIAGNOSIS_JSON_H

#include "core/json/json_writer.h"
#include "core/model/profile.h"

/* As members of the open object. What the profile does not have is left out. */
void tare_write_diagnosis_json(tare_json_writer *json, const tare_profile *profile);

#endif
