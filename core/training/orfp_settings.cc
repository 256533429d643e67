#include "core/training/orfp_settings.h"

namespace linkrec {

orfp::Settings SettingsFrom(const v1::OrfpSettings& given, orfp::Settings base) {
  const auto take = []<typename T>(auto value, T& setting) {
    if (value != 0) setting = static_cast<T>(value);
  };
  take(given.inference(), base.inference);
  take(given.dimension(), base.dimension);
  take(given.gamma(), base.gamma);
  take(given.game(), base.game);
  take(given.doubted_weight(), base.doubted_weight);
  take(given.sampling(), base.sampling);
  take(given.sweeps(), base.sweeps);
  take(given.seed(), base.seed);
  take(given.block_size(), base.block_size);
  take(given.centres(), base.centres);
  take(given.amplitude(), base.amplitude);
  take(given.noise(), base.noise);
  take(given.prior(), base.prior);
  take(given.zero_links(), base.zero_links);
  return base;
}

v1::OrfpSettings MessageFrom(const orfp::Settings& settings) {
  v1::OrfpSettings message;
  message.set_inference(static_cast<v1::Inference>(settings.inference));
  message.set_dimension(settings.dimension);
  message.set_gamma(settings.gamma);
  message.set_game(static_cast<v1::Game>(settings.game));
  message.set_doubted_weight(settings.doubted_weight);
  message.set_sampling(static_cast<v1::Sampling>(settings.sampling));
  message.set_sweeps(settings.sweeps);
  message.set_seed(settings.seed);
  message.set_block_size(settings.block_size);
  message.set_centres(settings.centres);
  message.set_amplitude(settings.amplitude);
  message.set_noise(settings.noise);
  message.set_prior(settings.prior);
  message.set_zero_links(settings.zero_links);
  return message;
}

}  // namespace linkrec
