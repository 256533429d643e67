// Converts between the descriptions of models that the API shows and those that are stored.

#pragma once

#include "linkrec/internal/model.pb.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

internal::ModelRecord RecordOf(const v1::ModelInfo& info);

// A scorer or a setting that this version does not have becomes UNSPECIFIED.
v1::ModelInfo InfoOf(const internal::ModelRecord& record);

}  // namespace linkrec
