// One replica within this process, so that its log can misbehave on demand.

#include <atomic>

#include "core/replication/nats/nats_log.h"
#include "core/replication/replica.h"
#include "core/replication/replica_progress.h"
#include "tests/support/cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

// A real log, of which the calls that only the follower or only the snapshotter makes can throw.
class ThrowingLog final : public Log {
 public:
  explicit ThrowingLog(std::unique_ptr<Log> real) : real_(std::move(real)) {}

  absl::StatusOr<std::string> Get(uint64_t position) override {
    if (fails_applier) throw std::runtime_error("thrown at the applier");
    return real_->Get(position);
  }
  absl::Status PutObject(const std::string& name, std::string_view bytes) override {
    if (fails_snapshotter) throw std::runtime_error("thrown at the snapshotter");
    return real_->PutObject(name, bytes);
  }
  absl::StatusOr<uint64_t> Append(const std::string& identity, const std::string& id,
                                  std::string_view bytes) override {
    ++appended;
    return real_->Append(identity, id, bytes);
  }

  absl::Status Create() override { return real_->Create(); }
  absl::StatusOr<Extent> GetExtent() override { return real_->GetExtent(); }
  absl::StatusOr<size_t> MostEntryBytes() override { return real_->MostEntryBytes(); }
  absl::StatusOr<std::unique_ptr<Reader>> Read(uint64_t from) override { return real_->Read(from); }
  absl::StatusOr<bool> HasOlderReaders() override { return real_->HasOlderReaders(); }
  absl::Status Trim(uint64_t first_kept) override { return real_->Trim(first_kept); }
  absl::StatusOr<std::string> GetObject(const std::string& name) override {
    return real_->GetObject(name);
  }
  absl::StatusOr<std::vector<Object>> ListObjects() override { return real_->ListObjects(); }
  absl::Status DeleteObject(const std::string& name) override { return real_->DeleteObject(name); }
  absl::Status SweepObjects() override { return real_->SweepObjects(); }
  absl::StatusOr<Value> GetValue(const std::string& key) override { return real_->GetValue(key); }
  absl::StatusOr<uint64_t> SwapValue(const std::string& key, const Value& replacement) override {
    return real_->SwapValue(key, replacement);
  }

  std::atomic<bool> fails_applier = false;
  std::atomic<bool> fails_snapshotter = false;
  std::atomic<int> appended = 0;

 private:
  const std::unique_ptr<Log> real_;
};

class LogApplierTest : public testing::Test {
 protected:
  std::unique_ptr<Sequencer> StartReplica(uint64_t snapshot_entries) {
    const auto note = [this](Severity, const std::string& line) {
      const std::lock_guard lock(mutex_);
      lines_ += line + '\n';
    };
    auto replica = MakeReplica(log_, {*store_, committer_, shelf_, note}, snapshot_entries);
    EXPECT_TRUE(Eventually([&] { return replica->replica_status()->ready; }));
    return replica;
  }

  bool AwaitLine(const std::string& text) {
    return Eventually([&] {
      const std::lock_guard lock(mutex_);
      return lines_.find(text) != std::string::npos;
    });
  }

  Cluster cluster_{1};
  std::shared_ptr<ThrowingLog> log_ =
      std::make_shared<ThrowingLog>(Must(OpenNatsLog({.urls = cluster_.NatsUrls()})));
  std::unique_ptr<Store> store_ = Must(Store::Open(cluster_.Data(0)));
  Committer committer_{*store_, store_->TakeOpenedCatalog()};
  ModelShelf shelf_{*store_, committer_};
  std::mutex mutex_;
  std::string lines_;
};

TEST_F(LogApplierTest, ExceptionsOnItsThreadsAreReportedAndPass) {
  const auto replica = StartReplica(1);
  log_->fails_snapshotter = true;
  ASSERT_OK(replica->Write(CreateGraphCommand("first")));
  EXPECT_TRUE(AwaitLine("thrown at the snapshotter"));
  log_->fails_applier = true;
  EXPECT_TRUE(AwaitLine("thrown at the applier"));
  log_->fails_snapshotter = log_->fails_applier = false;
  EXPECT_TRUE(AwaitLine("made a snapshot"));
  EXPECT_OK(replica->Write(CreateGraphCommand("second")));
}

TEST_F(LogApplierTest, ARetryOfAnAppliedWriteIsNotSentToTheLog) {
  const auto replica = StartReplica(1000);
  Command command = CreateGraphCommand("graph");
  command.message.set_request_key("sixteen bytes...");
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_OK(replica->Write(command));
  EXPECT_EQ(log_->appended, 1);
}

TEST_F(LogApplierTest, ANewReplicaIsNotReadyBeforeItTakesWrites) {
  ReplicaProgress progress(committer_);
  progress.NoteEndOfLog(0, ReplicaProgress::Clock::now());
  EXPECT_FALSE(progress.status().ready);
  progress.SetFault(MakeError(Reason::kLogUnavailable, "its reader could not be made"));
  EXPECT_FALSE(progress.status().ready);
  progress.SetFault(absl::OkStatus());
  EXPECT_TRUE(progress.status().ready);
}

}  // namespace
}  // namespace linkrec
