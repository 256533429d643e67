#include "tests/sync/sync_fixture.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/sync/replication.h"
#include "fmt/format.h"
#include "tests/support/eventually.h"

namespace linkrec {
namespace {

// Keeps the fields from `first` to before `end` that are not empty, with spaces between them.
Words Fields(const std::string& rows, size_t first, size_t end) {
  std::string lines;
  for (const std::string& row : Sorted(rows)) {
    const Words fields = absl::StrSplit(row, '\t', absl::SkipEmpty());
    lines +=
        absl::StrJoin(fields.begin() + first, fields.begin() + std::min(end, fields.size()), " ") +
        "\n";
  }
  return Sorted(lines);
}

}  // namespace

std::string Example(const std::string& name) {
  std::string text = ReadFile(LINKREC_SOURCE "/deploy/sync/" + name);
  if (const size_t line = text.find("\ndatabase = "); line != std::string::npos)
    text.insert(line + 1, "#");
  return text;
}

Words Sorted(const std::string& lines) {
  Words sorted = absl::StrSplit(lines, '\n', absl::SkipEmpty());
  std::ranges::sort(sorted);
  return sorted;
}

SyncFixture::SyncFixture(const Words& postgres_flags) : postgres_(postgres_flags) {
  postgres_.Sql(fmt::format("CREATE USER reader PASSWORD '{}'", kPassword));
  std::filesystem::permissions(folder_.Write("pgpass", fmt::format("*:*:*:reader:{}\n", kPassword)),
                               std::filesystem::perms::owner_read);
  StartServer();
}

void SyncFixture::StartServer() {
  server_.emplace(Words{"linkrecd", "--data", folder_.path() / "data", "--listen", address_,
                        "--metrics-listen", "127.0.0.1:0", "--no-auto-train"});
  if (server_->AwaitLog("listening on ").empty()) throw std::runtime_error(server_->Log());
}

void SyncFixture::Configure(const std::string& config) {
  folder_.Write("sync.toml",
                fmt::format("database = 'host=127.0.0.1 port={} user=reader dbname=postgres'\n{}",
                            postgres_.port(), config));
}

Words SyncFixture::SyncCommand(const Words& flags) const {
  Words words = {"env",
                 "--unset=PGPASSWORD",
                 "PGPASSFILE=" + (folder_.path() / "pgpass").string(),
                 PathOf("linkrec"),
                 "--server",
                 address_,
                 "sync",
                 folder_.path() / "sync.toml"};
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

Outcome SyncFixture::Sync(const Words& flags) { return Process(SyncCommand(flags)).Wait(); }

void SyncFixture::Follow() {
  const Outcome refused = Sync({});
  if (refused.out.empty()) throw std::runtime_error(refused.err);
  postgres_.Sql(refused.out);
  StartSync();
}

void SyncFixture::StartSync() {
  if (sync_.emplace(SyncCommand()).AwaitLog("following the database ").empty())
    throw std::runtime_error(sync_->Log());
}

void SyncFixture::CatchUp() {
  const sync::Lsn end = sync::ParseLsn(postgres_.Sql("SELECT pg_current_wal_flush_lsn()"));
  const auto has_come_that_far = [&] {
    const Words fields = absl::StrSplit(Tsv({"sources"}), '\t');
    return sync_->EndedWith() || sync::ParseLsn(fields.back()) >= end;
  };
  ASSERT_TRUE(Eventually(has_come_that_far)) << sync_->Log();
  ASSERT_FALSE(sync_->EndedWith()) << sync_->Log();
  const Outcome compared = Sync({"--dry-run"});
  EXPECT_THAT(compared.err, testing::HasSubstr("no difference")) << compared.out << sync_->Log();
}

std::string SyncFixture::AwaitFailure() {
  EXPECT_TRUE(Eventually([&] { return sync_->EndedWith().has_value(); })) << sync_->Log();
  EXPECT_EQ(sync_->EndedWith(), 1);
  return sync_->Log();
}

std::string SyncFixture::Tsv(Words words) const {
  words.insert(words.begin(), {"linkrec", "--server", address_, "--format", "tsv"});
  const std::string rows = OutputOf(words);
  return rows.substr(rows.find('\n') + 1);
}

Words SyncFixture::Links() const { return Fields(Tsv({"export"}), 0, 2); }

Words SyncFixture::Rules(const std::string& kind) const {
  return Fields(Tsv({"rules", "--kind", kind}), 1, 4);
}

Words SyncFixture::Attributes() const { return Fields(Tsv({"attributes", "export"}), 0, 3); }

size_t SyncFixture::Comparisons() const {
  return Words(absl::StrSplit(sync_->Log(), "comparing all tables")).size() - 1;
}

}  // namespace linkrec
