#include "client/cli/commands/commands.h"
#include "core/base/parallel.h"

int main(int argc, char** argv) {
  linkrec::StopDeadlockDetection();
  return linkrec::RunCommandLine(argc, argv, [](linkrec::CommandSpec& root) {
    root.Examples({"linkrec import follows.tsv", "linkrec recommend alice", "linkrec add alice bob",
                   "linkrec --format json predict alice carol", "linkrec recommend --help"});
    linkrec::DeclareListCommands(root);
    linkrec::DeclareQueryCommands(root);
    linkrec::DeclareWriteCommands(root);
    linkrec::DeclareRuleCommands(root);
    linkrec::DeclareRuleListing(root);
    linkrec::DeclareNodeCommands(root);
    linkrec::DeclareAttributeCommands(root);
    linkrec::DeclarePolicyCommands(root);
    linkrec::DeclareResultCommands(root);
    linkrec::DeclareExperimentCommands(root);
    linkrec::DeclareTransferCommands(root);
    linkrec::DeclareSyncCommands(root);
    linkrec::DeclareModelCommands(root);
    linkrec::DeclareAnalysisCommands(root);
    linkrec::DeclareGraphCommands(root);
    linkrec::DeclareBackupCommands(root);
    linkrec::DeclareReplicaCommand(root);
    linkrec::DeclareBenchCommand(root);
    linkrec::DeclareGenerateCommand(root);
  });
}
