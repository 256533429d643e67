#pragma once

#include "core/engine/engine.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {

// An engine on a real store in a scratch folder.
class EngineFixture : public testing::Test {
 protected:
  EngineFixture() { Reopen(); }

  void Reopen() {
    engine_.reset();
    engine_ = Must(Engine::Open({.data = folder_.path(), .env = disk_.env()}));
  }

  void CutThePower() {
    disk_.FailSyncs(true);
    engine_.reset();
    disk_.DropUnsynced();
    disk_.FailSyncs(false);
    Reopen();
  }

  absl::StatusOr<WriteResult> Edit(const std::vector<NamedEdit>& edits,
                                   const std::string& graph = "g") {
    return engine_->Write(EditLinksCommand(graph, BatchOf(edits)));
  }

  // Deletes a node of graph "g", and waits until it has left the files.
  absl::Status DeleteAndErase(const std::string& node) {
    LINKREC_RETURN_IF_ERROR(engine_->Write(DeleteNodesCommand("g", {node})).status());
    return engine_->EraseNow("g");
  }

  View Pin(const std::string& graph = "g") { return Must(engine_->Pin(graph)); }

  TempFolder folder_;
  FaultyDisk disk_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace linkrec
