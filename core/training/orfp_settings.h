// ORFP's settings in the API's form, where 0 means "not given" unless the field is optional, and in
// the trainer's.

#pragma once

#include "core/training/orfp/settings.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// `base` with whatever was given in its place.
orfp::Settings SettingsFrom(const v1::OrfpSettings& given, orfp::Settings base = {});

v1::OrfpSettings MessageFrom(const orfp::Settings& settings);

}  // namespace linkrec
