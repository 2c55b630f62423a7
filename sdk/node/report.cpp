#include "node/report.hpp"

#include <map>

#include "base/text.hpp"
#include "node/refusal.hpp"

namespace lanyard::node {
namespace {

constexpr unsigned oldest_major_version = 7;

class Fields {
 public:
  Fields(std::string_view text, char between_fields, char after_name) {
    for (const auto field : split(text, between_fields)) {
      const auto name_end = field.find(after_name);
      if (name_end == std::string_view::npos) continue;
      values_[field.substr(0, name_end)] = trim(field.substr(name_end + 1));
    }
  }

  std::string_view operator[](std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::string_view() : found->second;
  }

  [[nodiscard]] std::int64_t number(std::string_view name) const {
    return parseNumber<std::int64_t>((*this)[name]).value_or(0);
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

void addPeer(Report& report, std::string_view host, std::string_view port) {
  auto address = Address::parse("[" + std::string(host) + "]:" + std::string(port));
  if (address.ok()) report.peers.push_back(*std::move(address));
}

void readReplication(const Fields& fields, Report& report) {
  report.primary = fields["role"] == "master";
  if (!report.primary) {
    addPeer(report, fields["master_host"], fields["master_port"]);
    report.replica_with_data =
        fields["master_link_status"] == "up" || fields.number("slave_repl_offset") > 1;
  }
  for (int index = 0;; ++index) {
    const auto line = fields["slave" + std::to_string(index)];
    if (line.empty()) return;
    const Fields replica(line, ',', '=');
    addPeer(report, replica["ip"], replica["port"]);
    // Backup tools replicate too, and have no port.
    if (replica["state"] == "online" && replica.number("port") != 0) ++report.online_replicas;
  }
}

std::optional<std::string> findHazard(const Fields& fields, const Report& report) {
  // A replica turns its append-only file off while it takes a full copy.
  const bool resyncing = !report.primary && fields["master_link_status"] != "up";
  if (fields["aof_enabled"] != "1" && !resyncing && !report.loading) {
    return "it has no append-only file, so a restart would lose writes: set \"appendonly yes\"";
  }
  if (fields.number("maxmemory") > 0 && fields["maxmemory_policy"] != "noeviction") {
    return "it evicts keys (" + printable(fields["maxmemory_policy"]) +
           ") when memory is full: set \"maxmemory-policy noeviction\"";
  }
  return std::nullopt;
}

}  // namespace

Result<Report> Report::parse(std::string_view info) {
  const Fields fields(info, '\n', ':');
  const auto version = fields["redis_version"];
  const auto major = parseNumber<unsigned>(version.substr(0, version.find('.')));
  if (major && *major < oldest_major_version) {
    return Error(ErrorCode::unsafe_store,
                 "it is version " + printable(version) + ", and Lanyard needs 7.0 or later");
  }
  if (fields["redis_mode"] == "sentinel" || fields["server_mode"] == "sentinel") {
    return Error(ErrorCode::protocol, "it is a Sentinel: name the servers that it watches");
  }
  if (!major || fields["role"].empty() || fields.number("server_time_usec") <= 0) {
    Error error = unexpectedReply("INFO");
    error.message += " (a proxy needs topology=fronts)";
    return error;
  }

  Report report;
  report.run_id = fields["run_id"];
  report.time = std::chrono::microseconds(fields.number("server_time_usec"));
  report.in_cluster = fields["cluster_enabled"] == "1";
  report.loading = fields["loading"] == "1";
  readReplication(fields, report);
  report.hazard = findHazard(fields, report);
  return report;
}

}  // namespace lanyard::node
