#include "core/training/orfp_settings.h"

#include <algorithm>
#include <array>
#include <utility>

namespace linkrec {
namespace {

// Each table pairs all values of one of the API's enums, but UNSPECIFIED, with the trainer's.
constexpr std::array<std::pair<v1::Inference, orfp::Inference>, v1::Inference_MAX> kInferences = {
    {{v1::INFERENCE_SHARED, orfp::Inference::kShared},
     {v1::INFERENCE_LOCAL, orfp::Inference::kLocal}}};
constexpr std::array<std::pair<v1::Game, orfp::Game>, v1::Game_MAX> kGames = {
    {{v1::GAME_NONE, orfp::Game::kNone},
     {v1::GAME_CONNECTIONS, orfp::Game::kConnections},
     {v1::GAME_CO_AUTHOR, orfp::Game::kCoAuthor}}};
constexpr std::array<std::pair<v1::Sampling, orfp::Sampling>, v1::Sampling_MAX> kSamplings = {
    {{v1::SAMPLING_UNIFORM, orfp::Sampling::kUniform},
     {v1::SAMPLING_WEIGHTED, orfp::Sampling::kWeighted},
     {v1::SAMPLING_GRID, orfp::Sampling::kGrid}}};
// A row that is left out would be the last, and zero.
static_assert(kInferences.back().first != v1::INFERENCE_UNSPECIFIED &&
              kGames.back().first != v1::GAME_UNSPECIFIED &&
              kSamplings.back().first != v1::SAMPLING_UNSPECIFIED);

// Leaves the setting as it is if nothing was given.
void TakeFrom(const auto& table, auto given, auto& setting) {
  for (const auto& [api, own] : table) {
    if (api == given) setting = own;
  }
}

auto ApiValueOf(const auto& table, auto setting) {
  return std::ranges::find_if(table, [&](const auto& row) { return row.second == setting; })->first;
}

}  // namespace

orfp::Settings SettingsFrom(const v1::OrfpSettings& given, orfp::Settings base) {
  const auto take = []<typename T>(auto value, T& setting) {
    if (value != 0) setting = static_cast<T>(value);
  };
  TakeFrom(kInferences, given.inference(), base.inference);
  take(given.dimension(), base.dimension);
  take(given.gamma(), base.gamma);
  TakeFrom(kGames, given.game(), base.game);
  take(given.doubted_weight(), base.doubted_weight);
  TakeFrom(kSamplings, given.sampling(), base.sampling);
  take(given.sweeps(), base.sweeps);
  take(given.seed(), base.seed);
  take(given.block_size(), base.block_size);
  take(given.centres(), base.centres);
  take(given.amplitude(), base.amplitude);
  take(given.noise(), base.noise);
  take(given.prior(), base.prior);
  take(given.zero_links(), base.zero_links);
  if (given.has_near_share()) base.near_share = given.near_share();
  return base;
}

v1::OrfpSettings MessageFrom(const orfp::Settings& settings) {
  v1::OrfpSettings message;
  message.set_inference(ApiValueOf(kInferences, settings.inference));
  message.set_dimension(settings.dimension);
  message.set_gamma(settings.gamma);
  message.set_game(ApiValueOf(kGames, settings.game));
  message.set_doubted_weight(settings.doubted_weight);
  message.set_sampling(ApiValueOf(kSamplings, settings.sampling));
  message.set_sweeps(settings.sweeps);
  message.set_seed(settings.seed);
  message.set_block_size(settings.block_size);
  message.set_centres(settings.centres);
  message.set_amplitude(settings.amplitude);
  message.set_noise(settings.noise);
  message.set_prior(settings.prior);
  message.set_zero_links(settings.zero_links);
  if (settings.near_share) message.set_near_share(*settings.near_share);
  return message;
}

}  // namespace linkrec
