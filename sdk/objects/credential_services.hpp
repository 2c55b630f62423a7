#pragma once

#include <string>

#include "objects/environment.hpp"
#include "objects/http.hpp"

/// The two services that hand out temporary credentials. A failure that may pass is `unavailable`
/// or `timeout`.
namespace lanyard::objects {

/// Exchanges the token in AWS_WEB_IDENTITY_TOKEN_FILE, which is read each time.
Result<S3Credentials> askSts(const Environment& environment, const std::string& region,
                             HttpClient& http, Instant deadline);

bool namesContainerEndpoint(const Environment& environment);
/// The address that the container's variables give, if it is one that may be asked.
Result<HttpUrl> containerEndpoint(const Environment& environment);
Result<S3Credentials> askContainer(const Environment& environment, HttpClient& http,
                                   Instant deadline);

}  // namespace lanyard::objects
