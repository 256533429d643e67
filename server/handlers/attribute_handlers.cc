#include "server/handlers/attribute_handlers.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/engine/attribute_commands.h"
#include "server/handlers/attribute_messages.h"
#include "server/handlers/edit_messages.h"
#include "server/handlers/validation.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

// A message of an export is sent once it has about this size.
constexpr size_t kExportBytes = 1 << 20;

size_t ItemsOf(const v1::WriteAttributesRequest& request) {
  size_t items = 0;
  for (const v1::NodeAttributes& node : request.nodes()) {
    for (const v1::Attribute& attribute : node.attributes()) {
      const v1::Values& values = attribute.values();
      items += 1 + values.texts_size() + values.numbers_size() + values.times_size();
    }
  }
  return items;
}

void NoteUnknownAttributes(const Attributes& known, const std::vector<AttributeEdit>& edits,
                           v1::WriteAttributesResponse& response) {
  auto& named = *response.mutable_unknown_attributes();
  for (const AttributeEdit& edit : edits) {
    for (const AttributeValues& values : edit.attributes) {
      if (std::cmp_less(named.size(), kMaxAttributes) && known.Find(values.attribute) == nullptr &&
          std::ranges::count(named, values.attribute) == 0)
        *named.Add() = values.attribute;
    }
  }
}

bool IsLearned(const View& view, const Attribute& attribute) {
  const std::shared_ptr<const LiveModel>& model = view.models.for_auto;
  return attribute.may_be_learned() && model != nullptr && model->ranker() != nullptr &&
         std::ranges::count(model->info().ranker().attributes(), attribute.name) > 0;
}

}  // namespace

absl::Status AttributeHandlers::WriteAttributes(const v1::WriteAttributesRequest& request,
                                                v1::WriteAttributesResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckBatch("nodes", request.nodes_size()));
  if (const size_t items = ItemsOf(request); items > kMaxAttributeItems) {
    return Error(Reason::kLimitExceeded,
                 "nodes: they have {} attributes and values, and can have at most {}", items,
                 kMaxAttributeItems);
  }
  std::vector<AttributeEdit> edits;
  LINKREC_RETURN_IF_ERROR(
      TakeEach("nodes", request.nodes(), [&](const auto& node) { return AddEdit(node, edits); }));
  {
    const absl::StatusOr<View> before = PinGraph(*engine_.catalog(), graph);
    NoteUnknownAttributes(before.ok() ? before->graph->attributes() : Attributes(), edits,
                          response);
  }
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(EditAttributesCommand(graph, edits), RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_changed(result.counts.added);
  response.set_unchanged(result.counts.unchanged);
  response.set_with_erased_ids(result.counts.skipped);
  response.set_created_graph(engine_.WasCreatedAt(graph, result.revision));
  return absl::OkStatus();
}

absl::Status AttributeHandlers::ListAttributes(const v1::ListAttributesRequest& request,
                                               v1::ListAttributesResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  for (const Attribute* attribute : view.graph->attributes().All()) {
    v1::AttributeInfo& info = *response.add_attributes();
    info.set_name(attribute->name);
    info.set_kind(ApiValueOf(attribute->kind));
    info.set_filter_only(!attribute->may_be_learned());
    info.set_is_public(attribute->is_public);
    info.set_nodes(attribute->node_count());
    info.set_distinct_texts(attribute->texts.text_count());
    info.set_learned(IsLearned(view, *attribute));
  }
  for (const Condition& condition : view.graph->attributes().policy())
    *response.add_policy() = MessageOf(condition);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

absl::Status AttributeHandlers::ExportAttributes(const v1::ExportAttributesRequest& request,
                                                 Send<v1::ExportAttributesResponse> send) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  v1::ExportAttributesResponse message;
  message.set_revision(view.revision);
  size_t bytes = 0;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    v1::NodeAttributes* entry = nullptr;
    for (const AttributeValues& values : graph.attributes().Of(node)) {
      if (bytes >= kExportBytes) {
        if (!send(message)) return absl::CancelledError();
        message.clear_nodes();
        bytes = 0;
        entry = nullptr;
      }
      if (entry == nullptr) {
        entry = message.add_nodes();
        entry->mutable_node()->assign(graph.Name(node));
        bytes += entry->ByteSizeLong();
      }
      bytes += (*entry->add_attributes() = MessageOf(values)).ByteSizeLong();
    }
  }
  return send(message) ? absl::OkStatus() : absl::CancelledError();
}

absl::Status AttributeHandlers::DefineAttribute(const v1::DefineAttributeRequest& request,
                                                v1::DefineAttributeResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckAttributeName("name", request.name()));
  AttributeDefinition definition{request.name()};
  LINKREC_ASSIGN_OR_RETURN(definition.kind, KindOf(request.kind()));
  if (request.has_filter_only()) definition.filter_only = request.filter_only();
  if (request.has_is_public()) definition.is_public = request.is_public();
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(DefineAttributeCommand(graph, definition), RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_created(result.counts.added > 0);
  response.set_created_graph(engine_.WasCreatedAt(graph, result.revision));
  return absl::OkStatus();
}

absl::Status AttributeHandlers::DropAttribute(const v1::DropAttributeRequest& request,
                                              v1::DropAttributeResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckAttributeName("name", request.name()));
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(DropAttributeCommand(graph, request.name(), request.with_rules()),
                    RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_nodes(result.counts.removed);
  return absl::OkStatus();
}

absl::Status AttributeHandlers::SetPolicy(const v1::SetPolicyRequest& request,
                                          v1::SetPolicyResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_ASSIGN_OR_RETURN(const std::vector<Condition> conditions,
                           ConditionsOf("conditions", request.conditions()));
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(SetPolicyCommand(graph, conditions), RetryKeyOf(request)));
  spdlog::info("set the policy of graph {} to {} conditions", graph, conditions.size());
  response.set_revision(result.revision);
  return absl::OkStatus();
}

}  // namespace linkrec
