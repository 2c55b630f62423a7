#pragma once

#include <functional>
#include <string>

#include "objects/environment.hpp"
#include "objects/http.hpp"

namespace lanyard::objects {

/// The places that credentials come from. The first that is set up decides, even if it then fails:
/// going on to the next would act as somebody else.
struct CredentialSources {
  Result<S3Credentials> operator()(Instant deadline) const;

  std::function<Result<S3Credentials>()> callback;
  Environment environment;
  std::string region;
  HttpClient& http;
};

}  // namespace lanyard::objects
