#include "client/cli/commands/orfp_flags.h"

#include <limits>

#include "client/cli/output/enum_words.h"

namespace linkrec {

void OrfpFlags::Declare(CommandSpec& command) {
  command
      .Number("--seed N", seed, 0, std::numeric_limits<uint64_t>::max(),
              "Decides all that is random")
      .Number("--dim R", dimension, 1, 64,
              "ORFP: coordinates of a node's position (by the graph's size)")
      .Real("--gamma G", gamma, 0.001, 100, "ORFP: the kernel's sharpness (1 / dim)")
      .Choice("--game G", game, WordsFor<v1::Game>(), "ORFP: which 0-links to doubt")
      .Real("--doubted-weight W", doubted_weight, 0, 1, "ORFP: the weight of a doubted 0-link (0)")
      .Choice("--sampling S", sampling, WordsFor<v1::Sampling>(), "ORFP: how to draw 0-links")
      .Number("--sweeps N", sweeps, 1, 10'000, "ORFP: passes over the links (by the graph's size)")
      .Choice("--inference I", inference, WordsFor<v1::Inference>(), "ORFP: the trainer")
      .Number("--block-size N", block_size, 1, 100, "ORFP: links in a local trainer's block (5)")
      .Number("--centres M", centres, 1, 256, "ORFP: the kernel's centres (by dim)")
      .Real("--amplitude A", amplitude, 0.01, 100, "ORFP: the process's amplitude (3)")
      .Real("--noise S", noise, 0.001, 3, "ORFP: noise on the positions (by dim)")
      .Real("--prior L", prior, 0.001, 100, "ORFP: the pull of the positions' prior (by dim)")
      .Real("--zero-links N", zero_links, 0.1, 20, "ORFP: 0-links drawn for each link (by dim)")
      .Real("--near-share S", near_share, 0, 0.9,
            "ORFP: the share of them from two hops away (by dim)");
}

v1::OrfpSettings OrfpFlags::Settings() const {
  v1::OrfpSettings settings;
  settings.set_inference(EnumFor<v1::Inference>(inference));
  settings.set_game(EnumFor<v1::Game>(game));
  settings.set_sampling(EnumFor<v1::Sampling>(sampling));
  settings.set_dimension(dimension);
  settings.set_sweeps(sweeps);
  settings.set_block_size(block_size);
  settings.set_centres(centres);
  settings.set_seed(seed);
  settings.set_gamma(gamma);
  settings.set_doubted_weight(doubted_weight);
  settings.set_amplitude(amplitude);
  settings.set_noise(noise);
  settings.set_prior(prior);
  settings.set_zero_links(zero_links);
  if (near_share >= 0) settings.set_near_share(near_share);
  return settings;
}

}  // namespace linkrec
