#include "server/process/logging.h"

#include "absl/time/time.h"
#include "core/base/text.h"
#include "google/protobuf/stubs/logging.h"
#include "nlohmann/json.hpp"
#include "spdlog/formatter.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const std::string time =
        absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(entry.time), absl::UTCTimeZone());
    const std::string level = spdlog::level::to_string_view(entry.level).data();
    const std::string message = Printable({entry.payload.data(), entry.payload.size()});
    out.append(
        json_
            ? nlohmann::ordered_json{{"time", time}, {"level", level}, {"message", message}}.dump()
            : fmt::format("{} {} {}", time, level, message));
    out.push_back('\n');
  }

  std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>(json_);
  }

 private:
  bool json_;
};

}  // namespace

void StartLogging(const std::string& level, bool json) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("linkrecd"));
  spdlog::set_formatter(std::make_unique<LineFormatter>(json));
  spdlog::set_level(spdlog::level::from_str(level));
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        spdlog::warn("Protobuf: {}", message);
      });
}

}  // namespace linkrec
