#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/defaults.h"
#include "core/base/error.h"
#include "linkrec/v1/admin_service.pb.h"
#include "linkrec/v1/attribute_service.pb.h"
#include "linkrec/v1/feedback_service.pb.h"
#include "linkrec/v1/link_service.pb.h"
#include "linkrec/v1/model_service.pb.h"
#include "linkrec/v1/rule_service.pb.h"
#include "linkrec/v1/sync_service.pb.h"

namespace linkrec {

// The certificates and the key are given as text in PEM.
struct TlsOptions {
  std::string ca;           // If this is empty, the system's CAs are trusted.
  std::string certificate;  // This and the key are needed only for mutual TLS.
  std::string key;
  std::string server_name;  // Set this if the server's certificate does not name its host.
};

struct ClientOptions {
  // This is HOST:PORT, or the addresses of several replicas with commas between them. With several,
  // a call that finds one unavailable tries the next, a write is applied once however often it is
  // sent, and reads see this client's earlier writes.
  std::string address = kDefaultAddress;
  std::chrono::milliseconds timeout{};  // Unless it is zero, this limits each call but a stream.
  std::string token;
  std::optional<TlsOptions> tls;
  // Without this or TLS, a token is only sent over loopback.
  bool plaintext_token = false;
  // If true, the client gives up on a server that answers no ping for some seconds. It always does
  // so if it has several addresses.
  bool notices_silence = false;
};

// A connection to linkrecd. The protos describe the calls. A failure has the gRPC code and the
// server's message, and ReasonOf() gives its reason. Thread-safe; connects on first use.
class Client {
 public:
  explicit Client(ClientOptions options);
  ~Client();

  const ClientOptions& options() const;
  std::vector<std::string> addresses() const;

  // Returns how far behind the replica that last answered may be, or 0 for a single server.
  double lag_seconds() const;

  // Succeeds if a server answers queries. It keeps trying for as long as `patience`.
  absl::Status Health(std::chrono::milliseconds patience = {}) const;

  // A request with `record` would be counted again if it were sent again, so it goes to only one
  // replica, and later reads at another may not see it yet. ReportShown has neither drawback.
  absl::StatusOr<v1::RecommendResponse> Recommend(const v1::RecommendRequest& request) const;
  absl::StatusOr<v1::BatchRecommendResponse> BatchRecommend(
      const v1::BatchRecommendRequest& request) const;
  absl::StatusOr<v1::FindSimilarResponse> FindSimilar(const v1::FindSimilarRequest& request) const;

  absl::StatusOr<v1::ExplainResponse> Explain(const v1::ExplainRequest& request) const;
  absl::StatusOr<v1::PredictResponse> Predict(const v1::PredictRequest& request) const;
  absl::StatusOr<v1::WriteLinksResponse> WriteLinks(const v1::WriteLinksRequest& request) const;
  absl::StatusOr<v1::GetNodeResponse> GetNode(const v1::GetNodeRequest& request) const;
  absl::StatusOr<v1::ListLinksResponse> ListLinks(const v1::ListLinksRequest& request) const;

  absl::StatusOr<v1::WriteRulesResponse> WriteRules(const v1::WriteRulesRequest& request) const;
  absl::StatusOr<v1::ListRulesResponse> ListRules(const v1::ListRulesRequest& request) const;
  absl::StatusOr<v1::DeleteNodesResponse> DeleteNodes(const v1::DeleteNodesRequest& request) const;
  absl::StatusOr<v1::FreeIdsResponse> FreeIds(const v1::FreeIdsRequest& request) const;
  absl::StatusOr<v1::MergeNodesResponse> MergeNodes(const v1::MergeNodesRequest& request) const;

  absl::StatusOr<v1::WriteAttributesResponse> WriteAttributes(
      const v1::WriteAttributesRequest& request) const;
  absl::StatusOr<v1::ListAttributesResponse> ListAttributes(
      const v1::ListAttributesRequest& request) const;
  absl::StatusOr<v1::DefineAttributeResponse> DefineAttribute(
      const v1::DefineAttributeRequest& request) const;
  absl::StatusOr<v1::DropAttributeResponse> DropAttribute(
      const v1::DropAttributeRequest& request) const;
  absl::StatusOr<v1::SetPolicyResponse> SetPolicy(const v1::SetPolicyRequest& request) const;

  absl::StatusOr<v1::ReportShownResponse> ReportShown(const v1::ReportShownRequest& request) const;
  absl::StatusOr<v1::GetResultsResponse> GetResults(const v1::GetResultsRequest& request) const;
  absl::StatusOr<v1::GetListPolicyResponse> GetListPolicy(
      const v1::GetListPolicyRequest& request) const;
  absl::StatusOr<v1::SetListPolicyResponse> SetListPolicy(
      const v1::SetListPolicyRequest& request) const;
  absl::StatusOr<v1::StartExperimentResponse> StartExperiment(
      const v1::StartExperimentRequest& request) const;
  absl::StatusOr<v1::StopExperimentResponse> StopExperiment(
      const v1::StopExperimentRequest& request) const;
  absl::StatusOr<v1::ListExperimentsResponse> ListExperiments(
      const v1::ListExperimentsRequest& request) const;

  absl::StatusOr<v1::CreateGraphResponse> CreateGraph(const v1::CreateGraphRequest& request) const;
  absl::StatusOr<v1::ListGraphsResponse> ListGraphs(const v1::ListGraphsRequest& request) const;
  absl::StatusOr<v1::DeleteGraphResponse> DeleteGraph(const v1::DeleteGraphRequest& request) const;
  absl::StatusOr<v1::GetStatsResponse> GetStats(const v1::GetStatsRequest& request) const;
  absl::StatusOr<v1::DescribeGraphResponse> DescribeGraph(
      const v1::DescribeGraphRequest& request) const;

  absl::StatusOr<v1::SampleNodesResponse> SampleNodes(const v1::SampleNodesRequest& request) const;
  absl::StatusOr<v1::CreateBackupResponse> CreateBackup(
      const v1::CreateBackupRequest& request) const;
  absl::StatusOr<v1::ListBackupsResponse> ListBackups(const v1::ListBackupsRequest& request) const;
  absl::StatusOr<v1::GetReplicaResponse> GetReplica(const v1::GetReplicaRequest& request) const;
  absl::StatusOr<v1::GetDigestResponse> GetDigest(const v1::GetDigestRequest& request) const;
  absl::StatusOr<v1::PingResponse> Ping(const v1::PingRequest& request) const;
  absl::StatusOr<v1::CancelJobResponse> CancelJob(const v1::CancelJobRequest& request) const;
  absl::StatusOr<v1::ListJobsResponse> ListJobs(const v1::ListJobsRequest& request) const;
  absl::StatusOr<v1::ListModelsResponse> ListModels(const v1::ListModelsRequest& request) const;
  absl::StatusOr<v1::UseModelResponse> UseModel(const v1::UseModelRequest& request) const;
  absl::StatusOr<v1::ListSourcesResponse> ListSources(const v1::ListSourcesRequest& request) const;

  // A filler is called with an empty message, which is then sent, until it sets `commit`. If it
  // fails, so does the call, and nothing is stored.
  template <typename Message>
  using Filler = absl::FunctionRef<absl::Status(Message&)>;

  absl::StatusOr<v1::ImportLinksResponse> ImportLinks(Filler<v1::ImportLinksRequest> fill) const;
  absl::StatusOr<v1::WriteChangesResponse> WriteChanges(Filler<v1::WriteChangesRequest> fill) const;

  // A consumer is called with each message of a stream. If it fails, the call ends with that error.
  template <typename Message>
  using Consumer = absl::FunctionRef<absl::Status(const Message&)>;

  // In a dry run, `consume` gets each change that would be written.
  absl::StatusOr<v1::MakeEqualResponse::Summary> MakeEqual(Filler<v1::MakeEqualRequest> fill,
                                                           Consumer<v1::Change> consume) const;
  absl::Status RecommendAll(const v1::RecommendAllRequest& request,
                            Consumer<v1::RecommendAllResponse> consume) const;
  absl::Status ExportPositions(const v1::ExportPositionsRequest& request,
                               Consumer<v1::ExportPositionsResponse> consume) const;
  absl::Status ExportLinks(const v1::ExportLinksRequest& request,
                           Consumer<v1::ExportLinksResponse> consume) const;
  absl::Status ExportAttributes(const v1::ExportAttributesRequest& request,
                                Consumer<v1::ExportAttributesResponse> consume) const;
  absl::Status Train(const v1::TrainRequest& request, Consumer<v1::TrainResponse> consume) const;
  absl::Status Evaluate(const v1::EvaluateRequest& request,
                        Consumer<v1::EvaluateResponse> consume) const;
  absl::Status WatchJob(const v1::WatchJobRequest& request,
                        Consumer<v1::WatchJobResponse> consume) const;

 private:
  class Servers;
  std::unique_ptr<Servers> servers_;
};

}  // namespace linkrec
