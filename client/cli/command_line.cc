#include "client/cli/command_line.h"

#include <limits>
#include <span>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "client/cli/connection_flags.h"
#include "core/base/defaults.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;
constexpr double kNotableLagSeconds = 3;

// CLI11 takes "[a,b]" for a list and "++" for the end of a command, and ignores "--" in the middle
// of a list. All of these are valid ids, so they are hidden from it by putting this byte in front,
// which no id contains.
constexpr char kShield = '\x01';

// Returns the arguments in reverse order, as CLI11 wants them.
std::vector<std::string> ShieldedWords(int argc, char** argv) {
  std::vector<std::string> words;
  bool flags_ended = false;
  for (const std::string word : std::span(argv, argc).subspan(1)) {
    if (word == "--" && !std::exchange(flags_ended, true)) continue;
    const bool shield =
        flags_ended || word.starts_with('[') || word.starts_with(kShield) || word == "++";
    words.push_back(shield ? kShield + word : word);
  }
  std::ranges::reverse(words);
  return words;
}

std::string Unshield(const std::string& word) {
  return word.substr(word.starts_with(kShield) ? 1 : 0);
}

// Declares an option "--flag VALUE" whose text goes to `take`.
CLI::Option* AddOption(CLI::App& app, const std::string& name, const std::string& help,
                       const std::function<void(const std::string&)>& take) {
  const size_t space = name.find(' ');
  return app
      .add_option_function<std::string>(
          name.substr(0, space), [take](const std::string& text) { take(Unshield(text)); }, help)
      ->type_name(name.substr(space + 1));
}

[[noreturn]] void Reject(const std::string& name, const std::string& text,
                         const std::string& expected) {
  throw CLI::ValidationError(name.substr(0, name.find(' ')),
                             fmt::format("{} is not {}", Quoted(text), expected));
}

}  // namespace

CommandSpec CommandSpec::Subcommand(const std::string& name, const std::string& summary) {
  return {*app_.add_subcommand(name, summary)->footer(""), chosen_};
}

CommandSpec& CommandSpec::Runs(Action action) {
  // A subcommand's callback runs before its parent's, so the first action chosen is the right one.
  app_.callback([&chosen = chosen_, run = std::move(action)] {
    if (!chosen) chosen = run;
  });
  return *this;
}

CommandSpec& CommandSpec::Alias(const std::string& name) {
  app_.alias(name);
  return *this;
}

CommandSpec& CommandSpec::Examples(const std::vector<std::string>& lines) {
  app_.footer(fmt::format("Examples:\n  {}", fmt::join(lines, "\n  ")));
  return *this;
}

CommandSpec& CommandSpec::Required(const std::string& name, std::string& value,
                                   const std::string& help) {
  app_.add_option(name, value, help)->transform(Unshield)->type_name("")->required();
  return *this;
}

CommandSpec& CommandSpec::Optional(const std::string& name, std::string& value,
                                   const std::string& help) {
  // A name without dashes is positional, and the name of its value is left empty.
  return Text(name + " ", value, help);
}

CommandSpec& CommandSpec::Words(const std::string& name, std::vector<std::string>& values,
                                const std::string& help) {
  app_.add_option_function<std::vector<std::string>>(
          name, [&values](const std::vector<std::string>& words) { values = words; }, help)
      ->transform(Unshield)
      ->type_name("");
  return *this;
}

CommandSpec& CommandSpec::Flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
  return *this;
}

CommandSpec& CommandSpec::Text(const std::string& name, std::string& value,
                               const std::string& help) {
  AddOption(app_, name, help, [name, &value](const std::string& text) {
    // An empty value, as an unset shell variable gives, must not pass for a missing flag.
    if (text.empty()) Reject(name, text, "a value");
    value = text;
  })->default_str(value);
  return *this;
}

CommandSpec& CommandSpec::Texts(const std::string& name, std::vector<std::string>& values,
                                const std::string& help) {
  AddOption(app_, name, help, [&values](const std::string& text) {
    values.push_back(text);
  })->trigger_on_parse();
  return *this;
}

CommandSpec& CommandSpec::Choice(const std::string& name, std::string& value,
                                 const std::vector<std::string>& choices, const std::string& help) {
  const std::string listed = fmt::format("{}", fmt::join(choices, ", "));
  AddOption(app_, name, help + ": " + listed, [=, &value](const std::string& text) {
    if (std::ranges::count(choices, text) == 0) Reject(name, text, "one of " + listed);
    value = text;
  })->default_str(value);
  return *this;
}

CommandSpec& CommandSpec::OptionalChoice(const std::string& name, std::string& value,
                                         const std::vector<std::string>& choices,
                                         const std::string& help) {
  Choice(name, value, choices, help);
  app_.get_options().back()->expected(0, 1)->default_str(choices[0]);
  return *this;
}

CommandSpec& CommandSpec::Number(const std::string& name, uint64_t& value, uint64_t min,
                                 uint64_t max, const std::string& help) {
  AddOption(app_, name, help, [=, &value](const std::string& text) {
    if (!absl::SimpleAtoi(text, &value) || value < min || value > max) {
      Reject(name, text, fmt::format("a whole number from {} to {}", min, max));
    }
  })->default_str(value == 0 ? "" : std::to_string(value));
  return *this;
}

CommandSpec& CommandSpec::Real(const std::string& name, double& value, double min, double max,
                               const std::string& help) {
  AddOption(app_, name, help, [=, &value](const std::string& text) {
    if (!absl::SimpleAtod(text, &value) || std::isnan(value) || value < min || value > max) {
      Reject(name, text, fmt::format("a number from {} to {}", min, max));
    }
  })->default_str(value > 0 ? fmt::to_string(value) : "");
  return *this;
}

CommandSpec& CommandSpec::Parsed(const std::string& name,
                                 const std::function<bool(const std::string&)>& take,
                                 const std::string& expected, const std::string& help) {
  AddOption(app_, name, help, [=](const std::string& text) {
    if (!take(text)) Reject(name, text, expected);
  });
  return *this;
}

int RunCommandLine(int argc, char** argv, void (*declare)(CommandSpec& root)) {
  ConnectionFlags connection;
  std::string graph = kDefaultGraph;
  std::string format;
  uint64_t min_revision = 0;
  CommandSpec::Action chosen;

  CLI::App app("The client of linkrecd, which suggests whom to follow.", "linkrec");
  app.fallthrough()->require_subcommand(0, 1);
  app.set_version_flag("--version", Version());
  CommandSpec root(app, chosen);
  connection.Declare(root);
  root.Text("--graph NAME", graph, "The graph to work on")
      .Choice("--format F", format, {"table", "tsv", "json"}, "How to print results")
      .Number("--min-revision N", min_revision, 0, std::numeric_limits<uint64_t>::max(),
              "Make reads of a graph fail unless they see this revision");
  declare(root);

  try {
    app.parse(ShieldedWords(argc, argv));
  } catch (const CLI::Success& asked_for_help) {
    return app.exit(asked_for_help);
  } catch (const CLI::ExtrasError&) {
    Note(fmt::format("{} is not {} (see --help)", Quoted(Unshield(app.remaining(true).at(0))),
                     app.get_subcommands().empty() ? "a command" : "expected here"));
    return kBadUsage;
  } catch (const CLI::ParseError& error) {
    Note(fmt::format("{} (see --help)", error.what()));
    return kBadUsage;
  }
  if (!chosen) {
    std::cerr << app.help();
    return kBadUsage;
  }

  const absl::StatusOr<ClientOptions> options = connection.Options();
  if (!options.ok()) {
    Note(MessageOf(options.status()));
    return kFailure;
  }
  const Client client(*options);
  Session session{client, graph, min_revision};
  if (!format.empty()) {
    const std::map<std::string, Format> formats = {
        {"table", Format::kTable}, {"tsv", Format::kTsv}, {"json", Format::kJson}};
    session.format = formats.at(format);
  }
  absl::Status status = CheckGraphName(graph);
  try {
    if (status.ok()) status = chosen(session);
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory");
  }
  if (client.lag_seconds() > kNotableLagSeconds) {
    Note(fmt::format("the replica that answered may be {:.0f} seconds behind",
                     client.lag_seconds()));
  }
  if (!status.ok()) Note(MessageOf(status));
  if (absl::IsUnauthenticated(status) && options->token.empty())
    Note("give --token-file, or set LINKREC_TOKEN");
  return status.ok() ? 0 : kFailure;
}

}  // namespace linkrec
