#include "topology/layout.hpp"

#include "node/refusal.hpp"

namespace lanyard::topology {

void Layout::inspect(node::Node& node) {
  node.beginInspection();
  node.ask({"INFO"}, [&node](const Result<resp::Frame>& reply) {
    if (!acceptable(node, reply, resp::Type::bulk, "INFO")) return;
    auto report = node::Report::parse(reply->text());
    if (!report.ok()) return failInspection(node, report.error());
    if (report->loading) {
      return failInspection(node, {ErrorCode::unavailable, "it is loading its data"});
    }
    node.setClock(report->time);
    node.setReport(*std::move(report));
    node.endInspection(true);
  });
}

void Layout::refresh(Instant /*now*/) {
  for (node::Node* node : roster_.nodes()) {
    if (node->usable() && !node->inspecting()) inspect(*node);
  }
}

bool Layout::acceptable(node::Node& node, const Result<resp::Frame>& reply, resp::Type wanted,
                        std::string_view command) {
  if (!reply.ok()) {
    node.endInspection(false);
  } else if (reply->is(resp::Type::error)) {
    failInspection(node, node::describeRefusal(*reply));
  } else if (!reply->is(wanted)) {
    failInspection(node, node::unexpectedReply(command));
  } else {
    return true;
  }
  return false;
}

void Layout::failInspection(node::Node& node, Error error) {
  node.recordFailure(std::move(error));
  node.endInspection(false);
}

}  // namespace lanyard::topology
