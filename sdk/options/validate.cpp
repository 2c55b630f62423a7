#include "options/validate.hpp"

#include "options/journal_url.hpp"
#include "options/table.hpp"

namespace lanyard {
namespace {

using options::invalid;

/// Someone who sets a TLS option believes that the connection is encrypted.
Result<void> checkTls(const Options& given) {
  for (const auto& option : options::table()) {
    if (!given.tls && option.name.starts_with("tls_") &&
        option.field.format(given) != option.field.format(Options{})) {
      return invalid("option " + std::string(option.name) +
                     " is set but TLS is off; use rediss://, valkeys:// or tls=true");
    }
  }
  if (given.tls_cert_file.empty() != given.tls_key_file.empty()) {
    return invalid("options tls_cert_file and tls_key_file must be given together");
  }
  return {};
}

Result<void> checkJournalTls(const Options& given) {
  if (!given.journal.empty() && parseJournalUrl(given.journal)->tls) return {};
  if (!given.journal_ca_file.empty()) {
    return invalid("option journal_ca_file is set but the journal is not a mysqls:// URL");
  }
  if (given.tls && !given.journal.empty() && !hasStore(given)) {
    return invalid("option tls is for storage nodes; for the journal, write mysqls://");
  }
  return {};
}

Result<void> checkFollow(const Options& given) {
  if (given.follow == Follow::chunks && given.chunks.empty()) {
    return invalid("option follow is chunks, but option chunks is not set");
  }
  if (given.follow == Follow::journal && given.journal.empty() && !hasStore(given)) {
    return invalid("option follow is journal, but there is neither a journal nor a store");
  }
  return {};
}

}  // namespace

bool hasStore(const Options& options) {
  return !options.nodes.empty() || !options.zookeeper.empty() || options.membership;
}

bool hasAddress(const Options& options) {
  return hasStore(options) || !options.journal.empty() || !options.chunks.empty();
}

Result<void> validate(const Options& options) {
  for (const auto& option : options::table()) {
    if (auto checked = option.check(options); !checked.ok()) return checked;
  }
  if (!hasAddress(options)) {
    return invalid(
        "give nodes, zookeeper, a membership, journal or chunks; there is no default address");
  }
  if (!options.zookeeper.empty() && options.membership) {
    return invalid("give either zookeeper or a membership, not both");
  }
  if (!options.user.empty() && options.password.empty()) {
    return invalid("a user is given without a password; a URL takes user:password@ or :password@");
  }
  if (auto checked = checkFollow(options); !checked.ok()) return checked;
  if (auto checked = checkJournalTls(options); !checked.ok()) return checked;
  return checkTls(options);
}

}  // namespace lanyard
