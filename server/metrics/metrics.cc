#include "server/metrics/metrics.h"

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "server/handlers/call.h"
#include "server/metrics/feedback_metrics.h"

namespace linkrec {
namespace {

using prometheus::Counter;
using prometheus::Histogram;

Histogram::BucketBoundaries SecondsBuckets() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30};
}

// These gauges are read from the engine at each scrape, so a deleted graph leaves nothing behind.
class EngineGauges : public prometheus::Collectable {
 public:
  explicit EngineGauges(const Engine& engine) : engine_(engine) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    prometheus::Registry registry;
    const auto set = [&](const char* name, const char* help, double value,
                         const prometheus::Labels& labels = {}) {
      prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels).Set(value);
    };
    const std::shared_ptr<const Catalog> catalog = engine_.catalog();
    set("linkrec_build_info", "The server's version", 1, {{"version", Version()}});
    set("linkrec_revision", "The store's revision", catalog->revision);
    set("linkrec_writes_refused", "1 while all writes fail", engine_.WriteFailure().ok() ? 0 : 1);
    if (const auto replica = engine_.replica_status()) {
      set("linkrec_log_position", "The last entry of the log that is applied",
          catalog->log.position);
      set("linkrec_log_format", "The format of the entries that this replica writes",
          catalog->log.format);
      set("linkrec_log_lag_entries", "Entries that are known of and not applied",
          replica->lag_entries);
      set("linkrec_log_lag_seconds", "Since the whole log was last known to be applied",
          replica->lag_seconds);
    }
    // These two also cover graphs that have been deleted, so they have no label.
    uint64_t pending_nodes = 0;
    Time first_deletion = Now();
    for (const auto& [key, pending] : engine_.pending_erasures()) {
      pending_nodes += pending.nodes;
      first_deletion = std::min(first_deletion, pending.since);
    }
    set("linkrec_pending_erasures", "Deleted nodes that may still be in the files", pending_nodes);
    set("linkrec_pending_erasure_age_seconds", "Since the first of those was deleted",
        Now() - first_deletion);
    for (const auto& [name, entry] : catalog->graphs) {
      const prometheus::Labels graph = {{"graph", name}};
      set("linkrec_graph_nodes", "A graph's nodes", entry.graph->member_count(), graph);
      set("linkrec_graph_links", "A graph's links", entry.graph->link_count(), graph);
      set("linkrec_erased_ids", "Ids of deleted nodes that writes may not name",
          entry.erased_ids->size(), graph);
      for (const auto& [source, mark] : *entry.sources) {
        const prometheus::Labels labels = {{"graph", name}, {"source", source}};
        set("linkrec_source_lag_seconds", "Since the graph was last known to equal its source",
            std::max<Time>(Now() - mark.time, 0), labels);
        set("linkrec_source_interval_seconds", "The lag that is usual for that source",
            mark.interval_seconds, labels);
      }
      AddFeedbackMetrics(name, *entry.feedback, Now(), registry);
      const auto model = engine_.Pin(name).value_or(View()).models.for_auto;
      set("linkrec_model_version", "Of the model behind auto; 0 for none",
          model == nullptr ? 0 : model->info().version(), graph);
      if (model == nullptr) continue;
      const v1::ModelInfo& info = model->info();
      set("linkrec_model_age_seconds", "Since it was trained", Now() - info.trained_at(), graph);
      set("linkrec_model_edits_ratio",
          "The links added and removed since then, over those it was trained on",
          (1.0 * entry.graph->edit_count() - info.graph_edits()) / info.graph_links(), graph);
      if (!info.ranker().has_validation_recall()) continue;
      set("linkrec_model_validation_recall", "The ranker's recall at 10 on hidden links",
          info.ranker().validation_recall(), graph);
    }
    return registry.Collect();
  }

 private:
  const Engine& engine_;
};

// The series that every call of a method needs, so that they are not looked up by their labels.
struct MethodSeries {
  std::string name;
  Counter& successes;
  Histogram& seconds;
};

}  // namespace

struct Metrics::Parts {
  explicit Parts(Engine& served) : engine(served) {}

  prometheus::Family<Counter>& Counters(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }
  prometheus::Family<Histogram>& Histograms(const char* name, const char* help) const {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry);
  }

  Engine& engine;
  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  std::shared_ptr<EngineGauges> gauges = std::make_shared<EngineGauges>(engine);
  prometheus::Family<Counter>& calls =
      Counters("linkrec_calls_total", "Calls that ended, by method and status code");
  prometheus::Family<Histogram>& call_seconds =
      Histograms("linkrec_call_seconds", "A call's time in the server, waiting included");
  std::vector<MethodSeries> methods;
  Histogram& commit_seconds =
      Histograms("linkrec_commit_seconds", "Applying and syncing a group of writes")
          .Add({}, SecondsBuckets());
  Counter& lists = Counters("linkrec_lists_total", "Lists recommended").Add({});
  Counter& cut_lists = Counters("linkrec_cut_lists_total", "Those that a work budget cut").Add({});
  Counter& suggestions = Counters("linkrec_suggestions_total", "Suggestions in all lists").Add({});
  Counter& popular =
      Counters("linkrec_fallback_suggestions_total", "Those made for their popularity alone")
          .Add({});
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics(Engine& engine) : parts_(std::make_unique<Parts>(engine)) {
  engine.ObserveCommits([this](double time) { parts_->commit_seconds.Observe(time); });
}

Metrics::~Metrics() { parts_->engine.ObserveCommits(nullptr); }

absl::StatusOr<std::string> Metrics::Expose(const std::string& listen, const Access& access) {
  LINKREC_ASSIGN_OR_RETURN(const std::string host, HostOf(listen));
  try {
    parts_->exposer = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", listen, "num_threads", "4", "request_timeout_ms", "5000"});
  } catch (const std::exception&) {
    return absl::UnavailableError(fmt::format(
        "cannot serve metrics on {}: the port is in use or the address is not this machine's",
        Quoted(listen)));
  }
  if (access.needs_token) {
    parts_->exposer->RegisterAuth(
        [&access](const std::string& /*user*/, const std::string& password) {
          return access.Check(password, Role::kMetrics).ok();
        },
        "linkrec");
  }
  parts_->exposer->RegisterCollectable(parts_->registry);
  parts_->exposer->RegisterCollectable(parts_->gauges);
  return fmt::format("{}:{}", host, parts_->exposer->GetListeningPorts().at(0));
}

size_t Metrics::AddMethod(std::string_view name) {
  const std::string label(name);
  parts_->methods.push_back({label, parts_->calls.Add({{"method", label}, {"code", "OK"}}),
                             parts_->call_seconds.Add({{"method", label}}, SecondsBuckets())});
  return parts_->methods.size() - 1;
}

void Metrics::CountCall(size_t method, absl::StatusCode code, double seconds) {
  const MethodSeries& series = parts_->methods[method];
  series.seconds.Observe(seconds);
  if (code == absl::StatusCode::kOk) return series.successes.Increment();
  parts_->calls.Add({{"method", series.name}, {"code", absl::StatusCodeToString(code)}})
      .Increment();
}

void Metrics::CountList(size_t suggestions, size_t popular, bool cut) {
  parts_->lists.Increment();
  parts_->suggestions.Increment(suggestions);
  if (cut) parts_->cut_lists.Increment();
  if (popular > 0) parts_->popular.Increment(popular);
}

}  // namespace linkrec
