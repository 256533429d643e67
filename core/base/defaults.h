#pragma once

namespace linkrec {

inline constexpr char kDefaultAddress[] = "127.0.0.1:7447";
inline constexpr char kLagTrailer[] = "linkrec-lag-seconds";
inline constexpr char kDefaultGraph[] = "default";

}  // namespace linkrec
