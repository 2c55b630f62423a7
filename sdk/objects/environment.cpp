#include "objects/environment.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "options/url_text.hpp"

namespace lanyard::objects {

Environment Environment::ofProcess() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const auto [name, value] = options::cut(*entry, '=');
    if (name.starts_with("AWS_") || name == "HOME") environment.variables.emplace(name, value);
  }
  return environment;
}

std::string Environment::operator[](const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : std::string(trim(found->second));
}

std::vector<std::string> variablesFor(const std::string& endpoint, const std::string& region,
                                      const S3Credentials& credentials) {
  return {"AWS_ACCESS_KEY_ID=" + credentials.access_key_id,
          "AWS_SECRET_ACCESS_KEY=" + credentials.secret_access_key,
          "AWS_SESSION_TOKEN=" + credentials.session_token, "AWS_REGION=" + region,
          "AWS_ENDPOINT_URL_S3=" + endpoint};
}

}  // namespace lanyard::objects
