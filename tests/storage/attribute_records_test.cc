#include "core/storage/store.h"
#include "tests/support/naive_attributes.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

constexpr Time kNow = 1'750'000'000;
constexpr int kNodes = 700;

std::string Named(int number) { return "n" + std::to_string(number); }

class AttributeRecordsTest : public testing::Test {
 protected:
  // Commits all the changes as one write, and opens the store again, which proves it whole.
  void CommitAndReopen(const std::function<void(Graph&)>& change) {
    Catalog next = catalog_;
    ++next.revision;
    auto graph = std::make_shared<Graph>(next.graphs.empty() ? Graph() : *next.graphs["g"].graph);
    change(*graph);
    next.graphs["g"] = {1, graph};
    ASSERT_OK(store_->Commit(catalog_, next));
    store_.reset();
    store_ = Must(Store::Open(folder_.path()));
    loaded_ = store_->TakeOpenedCatalog().graphs.at("g").graph;
    catalog_ = next;
  }

  void ChangeAtRandom(Graph& graph) {
    const AttributeValues& kind = RandomAttributeKinds()[random_() % RandomAttributeKinds().size()];
    const std::string node = Named(random_() % kNodes);
    const uint32_t choice = random_() % 500;
    if (choice == 0 && graph.attributes().Find(kind.attribute) != nullptr) {
      Attributes attributes = graph.attributes();
      attributes.Drop(kind.attribute);
      graph.ReplaceAttributes(std::move(attributes));
      for (auto& [name, values] : twin_.nodes) values.erase(kind.attribute);
    } else if (choice < 30) {
      graph.DeleteNodes({node});
      twin_.nodes.erase(node);
    } else {
      const AttributeValues values = RandomValues(random_, kind, kNow);
      graph.Apply(std::vector<AttributeEdit>{{node, {values}}});
      twin_.Set(node, values);
    }
  }

  TempFolder folder_;
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path()));
  Catalog catalog_;
  std::shared_ptr<const Graph> loaded_;
  std::mt19937 random_{11};
  NaiveAttributes twin_;
};

TEST_F(AttributeRecordsTest, AnySeriesOfEditsInOneWriteIsStored) {
  for (int round = 0; round < 12; ++round) {
    CommitAndReopen([&](Graph& graph) {
      for (int i = 0; i < 400; ++i) ChangeAtRandom(graph);
    });
    for (const Graph* graph : {loaded_.get(), catalog_.graphs.at("g").graph.get()}) {
      for (int node = 0; node < kNodes; ++node)
        ASSERT_EQ(graph->attributes().Of(graph->Find(Named(node))), twin_.Of(Named(node))) << node;
    }
  }
}

TEST_F(AttributeRecordsTest, ATextThatTakesTheNumberOfAForgottenOneIsStored) {
  const auto set = [](Graph& graph, const std::vector<std::string>& texts) {
    graph.Apply(std::vector<AttributeEdit>{{"a", {{"city", {}, texts}}}});
  };
  CommitAndReopen([&](Graph& graph) { set(graph, {"Oslo"}); });
  CommitAndReopen([&](Graph& graph) {
    set(graph, {});
    set(graph, {"Lima"});
  });
  EXPECT_THAT(loaded_->attributes().Find("city")->texts.TextsOf(0), testing::ElementsAre("Lima"));
  CommitAndReopen([&](Graph& graph) {
    graph.ReplaceAttributes({});
    set(graph, {"Pune"});
  });
  EXPECT_THAT(loaded_->attributes().Find("city")->texts.TextsOf(0), testing::ElementsAre("Pune"));
}

}  // namespace
}  // namespace linkrec
