// How commands declare their arguments. CLI11 does the parsing, behind this header because it is
// slow to compile.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/output/output.h"
#include "client/client.h"

namespace CLI {
class App;
}

namespace linkrec {

// The options that all commands share.
struct Session {
  Format FormatOr(Format usual = Format::kTable) const { return format.value_or(usual); }

  // Returns a request for this session's graph.
  template <typename Request>
  Request NewRequest() const {
    Request request;
    request.set_graph(graph);
    if constexpr (requires { request.set_min_revision(0); }) request.set_min_revision(min_revision);
    return request;
  }

  const Client& client;
  std::string graph;
  uint64_t min_revision;
  std::optional<Format> format;
};

// One command's declaration. The variables given to it must outlive the parsing, and what they
// hold beforehand is the default.
class CommandSpec {
 public:
  using Action = std::function<absl::Status(const Session&)>;

  CommandSpec(CLI::App& app, Action& chosen) : app_(app), chosen_(chosen) {}

  // Declares a command below this one.
  CommandSpec Subcommand(const std::string& name, const std::string& summary);

  // Makes this command call `run` with arguments that the declarations below fill in.
  template <typename Arguments>
  Arguments& Runs(absl::Status (*run)(const Session&, const Arguments&)) {
    auto arguments = std::make_shared<Arguments>();
    Runs([=](const Session& session) { return run(session, *arguments); });
    return *arguments;
  }
  CommandSpec& Runs(Action action);

  // Gives the command a second name.
  CommandSpec& Alias(const std::string& name);
  CommandSpec& Examples(const std::vector<std::string>& lines);
  CommandSpec& Required(const std::string& name, std::string& value, const std::string& help);
  // Declares a positional argument that may be left out, but not be empty.
  CommandSpec& Optional(const std::string& name, std::string& value, const std::string& help);
  // Declares a positional argument that takes any number of words.
  CommandSpec& Words(const std::string& name, std::vector<std::string>& values,
                     const std::string& help);
  CommandSpec& Flag(const std::string& name, bool& value, const std::string& help);
  // `name` is the flag and the value's name, as in "--from-file FILE".
  CommandSpec& Text(const std::string& name, std::string& value, const std::string& help);
  // This is like Text, for a flag that can be repeated.
  CommandSpec& Texts(const std::string& name, std::vector<std::string>& values,
                     const std::string& help);
  CommandSpec& Choice(const std::string& name, std::string& value,
                      const std::vector<std::string>& choices, const std::string& help);
  // This is like Choice, but the flag without a value stands for the first choice.
  CommandSpec& OptionalChoice(const std::string& name, std::string& value,
                              const std::vector<std::string>& choices, const std::string& help);
  CommandSpec& Number(const std::string& name, uint64_t& value, uint64_t min, uint64_t max,
                      const std::string& help);
  CommandSpec& Real(const std::string& name, double& value, double min, double max,
                    const std::string& help);
  // Declares a flag whose value goes to `take`. If that returns false, the user is told that the
  // value is not what was `expected`.
  CommandSpec& Parsed(const std::string& name, const std::function<bool(const std::string&)>& take,
                      const std::string& expected, const std::string& help);

 private:
  CLI::App& app_;
  Action& chosen_;
};

// Lets `declare` add the commands, parses the arguments, runs the command that they name, and
// returns the exit status.
int RunCommandLine(int argc, char** argv, void (*declare)(CommandSpec& root));

}  // namespace linkrec
