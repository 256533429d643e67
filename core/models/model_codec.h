// The stored forms of a model and of a graph's list of models, which are made of the messages in
// proto/linkrec/internal/model.proto.
//
// Both start with the byte 2, with which those of format 1 never do. A list is then a ModelList. A
// model can be larger than a message may be, so it is a ModelHead and then any number of
// NodeBlocks, each with its length in front as a varint. The decoders also read format 1.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/scorers/learned_model.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

std::string EncodeModel(const LearnedModel& model);

// Fails with DATA_LOSS, and names the version, if the bytes are malformed. A ranker that needs a
// feature which this version does not have, or has a network of another shape, is left out.
absl::StatusOr<LearnedModel> DecodeModel(std::string_view bytes, uint64_t version);

std::string EncodeModelIndex(const v1::ModelIndex& index);

// An empty string is an empty list. Fails with DATA_LOSS if the bytes are malformed.
absl::StatusOr<v1::ModelIndex> DecodeModelIndex(std::string_view bytes);

}  // namespace linkrec
