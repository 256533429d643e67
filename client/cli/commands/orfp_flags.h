#pragma once

#include <cstdint>
#include <string>

#include "client/cli/command_line.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// ORFP's settings on the command line, for `train` and `evaluate`. The server knows the defaults.
struct OrfpFlags {
  void Declare(CommandSpec& command);
  v1::OrfpSettings Settings() const;

  std::string inference;
  std::string game;
  std::string sampling;
  uint64_t dimension = 0;
  uint64_t sweeps = 0;
  uint64_t block_size = 0;
  uint64_t centres = 0;
  uint64_t seed = 0;
  double gamma = 0;
  double doubted_weight = 0;
  double amplitude = 0;
  double noise = 0;
  double prior = 0;
  double zero_links = 0;
  // This is negative unless it is given, because 0 is a share that can be asked for.
  double near_share = -1;
};

}  // namespace linkrec
