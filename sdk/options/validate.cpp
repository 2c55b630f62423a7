#include "options/validate.hpp"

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

}  // namespace

Result<void> validate(const Options& options) {
  for (const auto& option : options::table()) {
    if (auto checked = option.check(options); !checked.ok()) return checked;
  }
  if (options.nodes.empty() && options.zookeeper.empty() && !options.membership) {
    return invalid("give nodes, zookeeper or a membership; there is no default address");
  }
  if (!options.zookeeper.empty() && options.membership) {
    return invalid("give either zookeeper or a membership, not both");
  }
  if (!options.user.empty() && options.password.empty()) {
    return invalid("a user is given without a password; a URL takes user:password@ or :password@");
  }
  return checkTls(options);
}

}  // namespace lanyard
