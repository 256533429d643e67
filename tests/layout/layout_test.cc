// Reads the sources, and checks which way their includes run.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

// A file may include the headers of its own folder, and those that its folder's row names. A name
// is a folder, without the folders below it, or else a single header.
struct Row {
  std::string folder;
  std::string may_include;  // The names have spaces between them.
};

// Every folder with sources needs a row. Those of core are in the order of core/CMakeLists.txt.
const std::vector<Row> kFolders = {
    {"core/base", ""},
    {"core/math", "core/base"},
    {"core/graph", "core/base"},
    {"core/storage", "core/base core/graph"},
    {"core/scorers/formulas", "core/base core/math/simd.h core/graph"},
    {"core/scorers/orfp", "core/base core/math core/graph"},
    {"core/scorers/ranker", "core/base core/math core/graph core/scorers/formulas"},
    {"core/scorers",
     "core/base core/graph core/scorers/formulas core/scorers/orfp core/scorers/ranker"},
    {"core/recommend",
     "core/base core/math core/graph core/scorers core/scorers/formulas core/scorers/orfp "
     "core/scorers/ranker"},
    {"core/results", "core/base core/graph core/scorers core/recommend"},
    {"core/evaluation", "core/base core/graph"},
    {"core/training/orfp", "core/base core/math core/graph core/scorers/orfp"},
    {"core/training/ranker",
     "core/base core/math core/scorers/ranker core/recommend core/evaluation"},
    {"core/training",
     "core/base core/graph core/scorers core/scorers/ranker core/recommend core/evaluation "
     "core/training/orfp core/training/ranker"},
    {"core/models",
     "core/base core/graph core/storage core/scorers core/scorers/orfp core/scorers/ranker "
     "core/recommend core/training core/training/orfp"},
    {"core/engine",
     "core/base core/graph core/storage core/scorers core/recommend core/results core/models"},
    {"core/replication", "core/base core/graph core/storage core/models core/engine"},
    {"core/replication/nats", "core/base core/engine/sha256.h core/replication/log.h"},

    {"server/process", "core/base"},
    {"server/config",
     "core/base core/engine core/replication/nats/nats_log.h server/access/access.h"},
    {"server/metrics",
     "core/base core/graph core/results core/engine server/access/access.h server/handlers/call.h"},
    {"server/access", "core/base core/engine server/config/server_options.h server/metrics"},
    {"server/handlers",
     "core/base core/graph core/storage core/scorers/scorer_table.h core/scorers/formulas "
     "core/recommend core/results core/evaluation "
     "core/engine core/replication server/config/server_options.h server/metrics server/access"},
    {"server/sockets", "core/base server/access/access.h"},
    {"server/grpc",
     "core/base core/engine server/config/server_options.h server/access server/handlers/api.h "
     "server/handlers/binding.h server/handlers/method.h server/sockets"},
    {"server/http", "core/base server/handlers/api.h server/sockets"},
    {"server",
     "core/base core/storage core/engine core/replication server/process server/config "
     "server/grpc server/http"},

    {"client", "core/base"},
    {"client/files", "core/base"},
    {"client/load", "core/base"},
    {"client/sync", "core/base client/client.h"},
    {"client/cli/output", "core/base"},
    {"client/cli/commands",
     "core/base client/client.h client/files client/load client/sync client/cli/output "
     "client/cli/command_line.h"},
    {"client/cli", "core/base client/client.h client/cli/output client/cli/commands/commands.h"},
};

// These files may include more than the rest of their folder.
const std::map<std::string, std::string> kExceptions = {
    {"client/cli/commands/generate_command.cc", "core/graph core/evaluation"},
};

std::string FolderOf(const std::string& file) { return fs::path(file).parent_path(); }

bool IsUnder(const std::string& file, const Names& folders) {
  return std::ranges::any_of(folders, [&](const auto& one) { return file.starts_with(one + "/"); });
}

Names WordsOf(const std::string& text) {
  Names words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

// For each line of the file that starts with `keyword`, returns what stands between the brackets or
// quotes after it.
Names NamedAfter(const std::string& keyword, const fs::path& path) {
  Names names;
  std::ifstream file(path);
  for (std::string line; std::getline(file >> std::ws, line);) {
    if (!line.starts_with(keyword)) continue;
    const size_t start = line.find_first_of("\"<(") + 1;
    names.push_back(line.substr(start, line.find_first_of("\">)", start) - start));
  }
  return names;
}

// Maps each source file and proto to what it includes or imports.
const std::map<std::string, Names>& Includes() {
  static const auto includes = [] {
    std::map<std::string, Names> found;
    const fs::path root = LINKREC_SOURCE;
    for (const char* top : {"core", "server", "client", "proto"}) {
      for (const auto& entry : fs::recursive_directory_iterator(root / top)) {
        const fs::path& path = entry.path();
        const std::string name = path.lexically_relative(root);
        if (name.ends_with(".proto")) found[name] = NamedAfter("import ", path);
        if (name.ends_with(".h") || name.ends_with(".cc"))
          found[name] = NamedAfter("#include", path);
      }
    }
    return found;
  }();
  return includes;
}

// Fails for each file under `folders`, but not under `except`, that includes a `forbidden` header.
void ExpectNone(const Names& folders, const Names& except, auto forbidden) {
  for (const auto& [file, headers] : Includes()) {
    if (!IsUnder(file, folders) || IsUnder(file, except)) continue;
    for (const std::string& header : headers) {
      if (forbidden(header)) ADD_FAILURE() << file << " must not include " << header;
    }
  }
}

auto Under(const Names& folders) {
  return [folders](const std::string& header) { return IsUnder(header, folders); };
}

bool IsGrpc(const std::string& header) {
  return IsUnder(header, {"grpc", "grpcpp", "grpc++"}) || header.ends_with(".grpc.pb.h");
}

// Maps each header that `file` reaches, directly or not, to a file that includes it on the way.
std::map<std::string, std::string> Reached(const std::string& file) {
  std::map<std::string, std::string> reached;
  for (Names open = {file}; !open.empty();) {
    const auto found = Includes().find(open.back());
    open.pop_back();
    if (found == Includes().end()) continue;
    for (const std::string& header : found->second) {
      if (reached.emplace(header, found->first).second) open.push_back(header);
    }
  }
  return reached;
}

TEST(Layout, EachFolderIncludesOnlyWhatItsRowAllows) {
  for (const auto& [file, headers] : Includes()) {
    if (IsUnder(file, {"proto"})) continue;
    const auto row = std::ranges::find(kFolders, FolderOf(file), &Row::folder);
    if (row == kFolders.end()) {
      ADD_FAILURE() << "the table has no row for the folder of " << file;
      continue;
    }
    const Names names = WordsOf(row->folder + " " + row->may_include + " " +
                                (kExceptions.contains(file) ? kExceptions.at(file) : ""));
    const std::set<std::string> allowed(names.begin(), names.end());
    for (const std::string& header : headers) {
      if (!IsUnder(header, {"core", "server", "client", "tests", ".", ".."})) continue;
      EXPECT_TRUE(allowed.contains(header) || allowed.contains(FolderOf(header)))
          << file << " must not include " << header;
    }
  }
}

TEST(Layout, EachRowIsOfAFolderWithSources) {
  std::set<std::string> folders;
  for (const auto& [file, headers] : Includes()) folders.insert(FolderOf(file));
  for (const Row& row : kFolders) EXPECT_TRUE(folders.contains(row.folder)) << row.folder;
}

TEST(Layout, CoreIncludesOnlyWhatIsBuiltBeforeIt) {
  Names built;
  for (const std::string& name :
       NamedAfter("add_subdirectory", LINKREC_SOURCE "/core/CMakeLists.txt")) {
    built.push_back("core/" + name);
    ExpectNone({built.back()}, {}, [&](const std::string& header) {
      return IsUnder(header, {"core"}) && !IsUnder(header, built);
    });
  }
  Names in_table;
  for (const Row& row : kFolders) {
    const std::string top = row.folder.substr(0, row.folder.find('/', sizeof("core")));
    if (IsUnder(top, {"core"}) && (in_table.empty() || in_table.back() != top))
      in_table.push_back(top);
  }
  EXPECT_EQ(in_table, built);
}

TEST(Layout, CoreKnowsNeitherProgramNorTheirLibraries) {
  ExpectNone({"core"}, {}, Under({"server", "client", "spdlog"}));
}

TEST(Layout, OnlyTheGrpcFrontAndTheClientIncludeGrpc) {
  ExpectNone({"core", "server"}, {"server/grpc"}, IsGrpc);
}

TEST(Layout, OnlyStorageIncludesRocksDb) {
  ExpectNone({"core", "server", "client"}, {"core/storage"}, Under({"rocksdb"}));
}

TEST(Layout, NatsStaysBehindTheLog) {
  ExpectNone({"core"}, {"core/replication/nats"}, Under({"core/replication/nats"}));
  ExpectNone({"core", "server", "client"}, {"core/replication/nats"}, Under({"nats"}));
}

TEST(Layout, InternalMessagesAndTheApiAreApart) {
  ExpectNone({"proto/linkrec/internal"}, {}, Under({"linkrec/v1"}));
  ExpectNone({"proto/linkrec/v1"}, {}, Under({"linkrec/internal"}));
  for (const auto& [file, headers] : Includes()) {
    if (!IsUnder(file, {"client"})) continue;
    for (const auto& [header, includer] : Reached(file)) {
      EXPECT_FALSE(IsUnder(header, {"linkrec/internal"}))
          << file << " reaches " << header << " through " << includer;
    }
  }
}

TEST(Layout, ScoringIncludesNoTrainer) {
  ExpectNone({"core/scorers", "core/recommend"}, {}, Under({"core/training"}));
}

TEST(Layout, ServingReachesOnlyThePlanOfTraining) {
  std::set<std::string> faults;
  for (const auto& [file, headers] : Includes()) {
    if (!IsUnder(file, {"server", "core/engine"})) continue;
    for (const auto& [header, includer] : Reached(file)) {
      if (IsUnder(header, {"core/training"}) && header != "core/training/plan.h")
        faults.insert(std::string(includer).append(" includes ").append(header));
    }
  }
  for (const std::string& fault : faults) ADD_FAILURE() << fault;
}

}  // namespace
}  // namespace linkrec
