#pragma once

#include <string>

#include "objects/http.hpp"

/// What a reply from S3 that is not a success means.
namespace lanyard::objects {

/// S3's word for the failure, such as `NoSuchKey`. Empty for a success, whose body is an object.
std::string errorCodeOf(const HttpReply& reply);

/// Whether the same request may succeed later.
bool mayPass(const HttpReply& reply);
/// Whether newer credentials may succeed.
bool blamesCredentials(const HttpReply& reply);

/// Names the setting to change. `region` is the one that the request was signed for.
Error explain(const HttpReply& reply, const std::string& region);

}  // namespace lanyard::objects
