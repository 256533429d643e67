#include "server/config/settings.h"

#include <cmath>

#include "CLI/CLI.hpp"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "server/config/setting_sources.h"

namespace linkrec {
namespace {

template <typename T>
CLI::Option* Add(CLI::App& app, const std::string& flag, const std::string& type, T& value,
                 const std::string& help) {
  return app.add_option(flag, value, help)->type_name(type)->capture_default_str();
}

// An empty path, as an unset shell variable gives, is refused and not taken for a missing flag.
CLI::Option* AddPath(CLI::App& app, const std::string& flag, const std::string& type, auto& value,
                     const std::string& help) {
  return app
      .add_option_function<std::string>(
          flag,
          [&value, flag](const std::string& text) {
            if (text.empty()) throw CLI::ValidationError(flag, "is empty");
            value = text;
          },
          help)
      ->type_name(type);
}

void DeclareServing(CLI::App& app, Settings& settings) {
  ServerOptions& server = settings.server;
  AddPath(app, "--data", "DIR", settings.engine.data, "The store's folder; created if missing")
      ->required();
  Add(app, "--listen", "HOST:PORT", server.listen, "Where to listen; port 0 picks a free one");
  Add(app, "--http-listen", "HOST:PORT", server.http_listen,
      "Also serve the unary calls there, as JSON over HTTP");
  Add(app, "--metrics-listen", "HOST:PORT", server.metrics_listen,
      "Serve /metrics for Prometheus there");
  AddPath(app, "--backup-dir", "DIR", server.backup_folder, "Where `linkrec backup` puts backups");
  Add(app, "--backups-kept", "N", server.backups_kept, "How many of them")
      ->check(CLI::Range(1, 10'000).description(""));
  app.add_flag("--no-auto-train", settings.no_auto_train, "Never train a model unasked");
  Add(app, "--retrain-share", "SHARE", settings.engine.models.retrain_share,
      "Train again when this share of a graph's links has changed")
      ->check(CLI::Range(0.001, 100.0).description(""));
  Add(app, "--erase-within", "SECONDS", settings.engine.erase_within_seconds,
      "A deleted node leaves the files within this time")
      ->check(CLI::Range(2, 30 * 86'400).description(""));
  Add(app, "--max-waiting", "N", server.most_waiting, "Refuse calls of a kind when this many wait")
      ->check(CLI::Range(1, 10'000).description(""));
  Add(app, "--stream-timeout", "SECONDS", server.stream_timeout_seconds,
      "End a stream that is not read for this long")
      ->check(CLI::Range(0.1, 86'400.0).description(""));
  Add(app, "--log-level", "", settings.log_level, "The least that is logged")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
  Add(app, "--log-format", "", settings.log_format, "The form of each line")
      ->check(CLI::IsMember({"text", "json"}));
}

void DeclareAccess(CLI::App& app, AccessSettings& access) {
  app.option_defaults()->group("Access");
  AddPath(app, "--tokens-file", "FILE", access.tokens_file,
          "Lines ROLE:TOKEN, with the roles metrics, read, write, admin");
  AddPath(app, "--own-token-file", "FILE", access.own_token_file,
          "An admin token, which is made if the file is missing");
  AddPath(app, "--tls-cert", "FILE", access.certificate_file,
          "Use TLS, with this certificate chain");
  AddPath(app, "--tls-key", "FILE", access.key_file, "Its private key");
  AddPath(app, "--tls-client-ca", "FILE", access.client_ca_file,
          "Let in only clients with a certificate from this CA");
  app.add_flag("--insecure-allow-anyone", access.allow_anyone,
               "Listen beyond loopback without any credentials");
}

void DeclareReplicas(CLI::App& app, Settings& settings) {
  NatsOptions& nats = settings.nats;
  app.option_defaults()->group("Replicas");
  AddPath(app, "--log", "URLS", nats.urls,
          "Be a replica, with its log on these NATS servers: nats://HOST:PORT,...");
  Add(app, "--nats-name", "NAME", nats.name, "Of the stream and buckets that the replicas share");
  Add(app, "--nats-copies", "N", nats.copies, "How many NATS servers hold a new log")
      ->check(CLI::Range(1, 5).description(""));
  Add(app, "--snapshot-entries", "N", settings.snapshot_entries,
      "Make a snapshot, and trim the log, after this many entries")
      ->check(CLI::Range(10, 1'000'000'000).description(""));
  AddPath(app, "--nats-login-file", "FILE", nats.login_file, "Holds USER:PASSWORD, or a token");
  AddPath(app, "--nats-credentials", "FILE", nats.credentials_file, "A NATS .creds file");
  AddPath(app, "--nats-tls-ca", "FILE", nats.ca_file, "Use TLS, and trust this CA");
  AddPath(app, "--nats-tls-cert", "FILE", nats.certificate_file, "A client certificate for NATS");
  AddPath(app, "--nats-tls-key", "FILE", nats.key_file, "Its private key");
}

void DeclareTasks(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Options");
  app.add_subcommand("check", "Read all of a store that is not in use, and report damage")
      ->callback([&] { settings.task = Settings::Task::kCheck; });
  app.add_subcommand("leave-log", "Make a replica's store that of a single server")->callback([&] {
    settings.task = Settings::Task::kLeaveLog;
  });
  CLI::App& restore =
      *app.add_subcommand("restore", "Restore a backup from --backup-dir into --data");
  restore.callback([&] { settings.task = Settings::Task::kRestore; });
  restore.add_option("--backup", settings.backup, "Which one; by default the newest")
      ->type_name("ID");
  restore.add_flag("--replace", settings.replace, "Delete the store that --data holds");
}

absl::StatusOr<std::vector<std::string>> FlagsFor(const CLI::App& app,
                                                  const std::vector<GivenSetting>& given,
                                                  Settings& settings) {
  std::vector<std::string> flags;
  for (const auto& [origin, name, value] : given) {
    const bool known =
        name == "tokens" || (app.get_option_no_throw("--" + name) != nullptr && name != "version" &&
                             name != "help" && name != "config");
    // An unknown variable only gets a warning, since other programs may set such names too. But a
    // misspelt one about tokens or TLS would leave the server open, so it is refused.
    if (!known && origin.starts_with("LINKRECD_") && name.find("token") == std::string::npos &&
        name.find("tls") == std::string::npos) {
      settings.unknown_variables.push_back(origin);
    } else if (!known || value.empty()) {
      return absl::InvalidArgumentError(
          origin + (known ? ": the value is empty" : ": there is no such setting"));
    } else if (name == "tokens") {
      settings.access.tokens = value;
    } else {
      flags.push_back(fmt::format("--{}={}", name, value));
    }
  }
  return flags;
}

// Returns the flags from the config file, then those from the environment, then the arguments.
// Where a flag is repeated, the last one counts.
absl::StatusOr<std::vector<std::string>> AllWords(const CLI::App& app,
                                                  const std::vector<std::string>& arguments,
                                                  Settings& settings) {
  std::optional<std::string> config;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string name = arguments[i].substr(0, arguments[i].find('='));
    if (name == "--tokens")
      return absl::InvalidArgumentError(
          "other users can see a flag; give --tokens-file or LINKRECD_TOKENS");
    if (name != "--config") continue;
    if (config) return absl::InvalidArgumentError("--config is given twice");
    config = name != arguments[i] ? arguments[i].substr(name.size() + 1)
                                  : (i + 1 < arguments.size() ? arguments[i + 1] : "");
  }
  std::vector<GivenSetting> given = SettingsInEnvironment();
  if (const auto named = std::ranges::find(given, "config", &GivenSetting::name);
      named != given.end()) {
    config = config.value_or(named->value);
    given.erase(named);
  }
  if (config == "") return absl::InvalidArgumentError("--config is empty");
  LINKREC_ASSIGN_OR_RETURN(const auto in_file, SettingsInFile(config.value_or("")));
  given.insert(given.begin(), in_file.begin(), in_file.end());
  LINKREC_ASSIGN_OR_RETURN(std::vector<std::string> words, FlagsFor(app, given, settings));
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace

std::optional<int> ReadSettings(int argc, char** argv, Settings& settings) {
  CLI::App app("Serves link recommendations over gRPC and HTTP.", "linkrecd");
  app.fallthrough()->require_subcommand(0, 1);
  app.option_defaults()->take_last();
  app.set_version_flag("--version", Version());
  app.add_option("--config", "Read settings from lines such as: listen = 127.0.0.1:7447")
      ->type_name("FILE");
  DeclareServing(app, settings);
  DeclareAccess(app, settings.access);
  DeclareReplicas(app, settings);
  DeclareTasks(app, settings);
  app.footer(
      "Each flag can also come from the environment, as LINKRECD_BACKUP_DIR for --backup-dir. "
      "Tokens "
      "can come from LINKRECD_TOKENS.\n\nExamples:\n  linkrecd --data ./linkrec-data\n"
      "  linkrecd restore --backup-dir ./backups --data ./restored");

  const auto refuse = [](std::string_view cause) {
    std::cerr << "linkrecd: " << Printable(cause) << " (see --help)\n";
    return 2;
  };
  absl::StatusOr<std::vector<std::string>> words = AllWords(app, {argv + 1, argv + argc}, settings);
  if (!words.ok()) return refuse(MessageOf(words.status()));
  std::ranges::reverse(*words);
  try {
    app.parse(*words);
  } catch (const CLI::Success& asked_for_help) {
    return app.exit(asked_for_help);
  } catch (const CLI::ParseError& error) {
    return refuse(error.what());
  }
  if (std::isnan(settings.server.stream_timeout_seconds + settings.engine.models.retrain_share))
    return refuse("nan is not a number");
  return std::nullopt;
}

}  // namespace linkrec
