#include "options/table.hpp"

#include <algorithm>
#include <iterator>

#include "options/chunks_url.hpp"
#include "options/ensemble.hpp"
#include "options/fields.hpp"
#include "options/http_url.hpp"
#include "options/journal_url.hpp"

namespace lanyard::options {
namespace {

using namespace std::chrono_literals;

bool isNamespace(std::string_view name) {
  constexpr std::string_view allowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
  return !name.empty() && name.size() <= 64 &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

bool isEnsembleOrEmpty(std::string_view value) {
  return value.empty() || Ensemble::parse(value).has_value();
}

bool isCredentialOrEmpty(std::string_view value) {
  return value.empty() || value.find(':') != std::string_view::npos;
}

bool isRegionOrEmpty(std::string_view value) {
  return value.empty() || isRegion(value);
}

/// OpenSSL takes these as C strings, and would silently use the part before a zero byte.
bool hasNoZeroByte(std::string_view value) {
  return value.find('\0') == std::string_view::npos;
}

Field path(std::string Options::* member) {
  return text(member, "a path", hasNoZeroByte);
}

Field ensemble(std::string Options::* member) {
  return unquoted(text(member, "host:port[,host:port]/path", isEnsembleOrEmpty));
}

std::vector<Option> storeOptions() {
  return {
      {"nodes", addresses(&Options::nodes),
       "The storage nodes to contact first. The port is 6379 if left out."},
      {"zookeeper", ensemble(&Options::zookeeper),
       "The ZooKeeper servers, and the path whose children are the storage nodes. The port is 2181 "
       "if left out."},
      {"zookeeper_auth",
       unquoted(text(&Options::zookeeper_auth, "user:password", isCredentialOrEmpty)),
       "Credentials for ZooKeeper's digest scheme. They travel unencrypted."},
      {"zookeeper_session", duration(&Options::zookeeper_session, 100ms, 1h),
       "The session timeout to ask of ZooKeeper, which may grant another."},

      {"user", unquoted(text(&Options::user, "text")), "The store's ACL user. Needs a password."},
      {"password", unquoted(text(&Options::password, "text")), "The store's password."},
      {"password_file", lineOfFile(&Options::password),
       "Gives `password` from a file, read once when the options are parsed."},
      {"database", number(&Options::database, 0, 65'535), "The store's logical database."},
      {"namespace",
       text(&Options::key_namespace, "1 to 64 of A-Z, a-z, 0-9, '_', '.' and '-'", isNamespace),
       "Prefixes every key. Clients share records and revocations only within one namespace."},

      {"tls", flag(&Options::tls), "Speak TLS to the storage nodes."},
      {"tls_verify", flag(&Options::tls_verify), "Check each node's certificate and host name."},
      {"tls_ca_file", path(&Options::tls_ca_file),
       "PEM certificates to trust in place of the system's."},
      {"tls_cert_file", path(&Options::tls_cert_file), "The client's PEM certificate chain."},
      {"tls_key_file", path(&Options::tls_key_file), "The PEM private key of `tls_cert_file`."},
      {"tls_server_name", text(&Options::tls_server_name, "a host name", hasNoZeroByte),
       "The name to expect in certificates, in place of each node's host."},

      {"topology", choice(&Options::topology, {"detect", "fronts"}),
       "`detect` asks the nodes what they are. `fronts` treats them as interchangeable fronts of "
       "one store."},
      {"durability", choice(&Options::durability, {"disk", "memory"}),
       "`disk` refuses a store that has no append-only file or that evicts. `memory` accepts it."},
      {"copies", number(&Options::copies, 0, 15),
       "A write succeeds once a majority of this many copies hold it. 0 means as many as the "
       "shard has been seen to have."},

      {"timeout", duration(&Options::timeout, 10ms, 1h),
       "The deadline of one call, resends included."},
      {"stall_timeout", duration(&Options::stall_timeout, 10ms, 1h),
       "How long a connection may stay silent while it owes a reply, before that is a failure."},
      {"failure_limit", number(&Options::failure_limit, 1, 1000),
       "This many failures within `failure_window` mark a node unhealthy."},
      {"failure_window", duration(&Options::failure_window, 10ms, 1h),
       "How long a failure counts against a node."},
      {"probe_interval", duration(&Options::probe_interval, 10ms, 1h),
       "How often an unhealthy node is probed."},
      {"max_pending", number(&Options::max_pending, 1, 100'000'000),
       "With this many calls pending, further ones fail with `overloaded`."},
      {"max_pending_bytes", number(&Options::max_pending_bytes, 1024, std::size_t{1} << 40U),
       "The same limit for the bytes that pending calls hold."},
  };
}

std::vector<Option> revocationOptions() {
  return {
      {"feed", flag(&Options::feed),
       "Keep the revocation index in memory. Without it `isRevoked` fails with `stale`."},
      {"max_staleness", duration(&Options::max_staleness, 500ms, 12h),
       "`isRevoked` fails rather than call a token valid from an index older than this."},

      {"journal",
       url(&Options::journal, "mysql://user:password@host:port/database", parseJournalUrl),
       "Keep the revocation journal in MySQL or MariaDB, not in the store. The port is 3306 if "
       "left out. `mysqls://` means verified TLS."},
      {"journal_ca_file", path(&Options::journal_ca_file),
       "PEM certificates to trust for a `mysqls://` journal, in place of the system's."},
      {"follow", choice(&Options::follow, {"automatic", "journal", "chunks"}),
       "Where the feed learns of new revocations. `automatic` means the journal if that is in the "
       "store or there are no chunks, and otherwise the chunks."},

      {"chunks", url(&Options::chunks, "s3://bucket/prefix or file:///folder", parseChunksUrl),
       "Where the publisher writes the recent revocations, and the feed loads them from."},
      {"s3_endpoint",
       url(&Options::s3_endpoint, "https://host:port or http://host:port", parseEndpoint),
       "An S3 server in place of AWS."},
      {"s3_region", text(&Options::s3_region, "a region's name", isRegionOrEmpty),
       "The bucket's region, in place of the one in the environment or the AWS profile."},
      {"poll_interval", duration(&Options::poll_interval, 10ms, 1h),
       "How often the feed asks whether the chunks have changed. It asks more often if "
       "`max_staleness` needs that."},

      {"publish_interval", duration(&Options::publish_interval, 10ms, 1h),
       "How often the publisher copies the journal into the chunks."},
      {"election", ensemble(&Options::election),
       "The ZooKeeper servers, and the path under which publishers elect one of their number. Uses "
       "`zookeeper_auth` and `zookeeper_session`."},
  };
}

}  // namespace

const std::vector<Option>& table() {
  static const std::vector<Option> options = [] {
    auto all = storeOptions();
    std::ranges::move(revocationOptions(), std::back_inserter(all));
    return all;
  }();
  return options;
}

std::vector<std::string_view> optionNames() {
  std::vector<std::string_view> names;
  for (const auto& option : table()) names.push_back(option.name);
  return names;
}

Result<const Option*> findOption(std::string_view name) {
  const auto found = std::ranges::find(table(), canonical(name), &Option::name);
  if (found != table().end()) return &*found;
  return invalid("unknown option " + quotedWord(name) + suggestion(name, optionNames()));
}

std::string referenceTable() {
  std::string markdown = "| Option | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const auto& [name, field, description] : table()) {
    const std::string standard = field.format(Options{});
    markdown.append("| `").append(name).append("` | ").append(field.accepts).append(" | ");
    markdown.append(standard.empty() ? "none" : "`" + standard + "`");
    markdown.append(" | ").append(description).append(" |\n");
  }
  return markdown;
}

}  // namespace lanyard::options
