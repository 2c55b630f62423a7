#include "objects/s3_errors.hpp"

#include "base/text.hpp"
#include "objects/xml.hpp"

namespace lanyard::objects {
namespace {

std::string regionAdvice(const HttpReply& reply, const std::string& region) {
  std::string actual = reply.header("x-amz-bucket-region");
  if (actual.empty()) actual = xmlText(reply.body, "Region");
  if (actual.empty() || actual == region) {
    return "check options s3_endpoint and s3_region (now " + region + ")";
  }
  return "the bucket is in " + printable(actual) + ", not " + region + ": set option s3_region";
}

}  // namespace

std::string errorCodeOf(const HttpReply& reply) {
  return reply.status < 300 ? std::string() : xmlText(reply.body, "Code");
}

bool mayPass(const HttpReply& reply) {
  const std::string code = errorCodeOf(reply);
  return reply.busy() || code == "RequestTimeout" || code == "IncompleteBody";
}

bool blamesCredentials(const HttpReply& reply) {
  const std::string code = errorCodeOf(reply);
  return code == "ExpiredToken" || code == "TokenRefreshRequired" || code == "InvalidToken" ||
         code == "InvalidTokenId" || code == "InvalidAccessKeyId" ||
         code == "SignatureDoesNotMatch";
}

// The reply's own message is not quoted: some repeat the request, session token included.
Error explain(const HttpReply& reply, const std::string& region) {
  const std::string code = errorCodeOf(reply);
  const auto because = [&](ErrorCode kind, const std::string& advice) {
    return Error(kind, "S3 answered " + std::to_string(reply.status) + (code.empty() ? "" : " ") +
                           printable(code, 80) + "; " + advice);
  };
  if (mayPass(reply)) return because(ErrorCode::unavailable, "it did not recover in time");
  if (code == "NoSuchBucket" || code == "InvalidBucketName") {
    return because(ErrorCode::invalid_option, "the bucket in option chunks does not exist");
  }
  if (reply.status / 100 == 3 || code == "AuthorizationHeaderMalformed" ||
      code == "IllegalLocationConstraintException") {
    return because(ErrorCode::invalid_option, regionAdvice(reply, region));
  }
  if (code == "RequestTimeTooSkewed") {
    return because(ErrorCode::authentication, "set this machine's clock: the server's says " +
                                                  printable(reply.header("date")));
  }
  if (blamesCredentials(reply)) {
    return because(ErrorCode::authentication,
                   "the credentials (AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and "
                   "AWS_SESSION_TOKEN, or their other source) are wrong or have expired");
  }
  if (reply.status == 401 || reply.status == 403) {
    return because(ErrorCode::authentication,
                   "for option chunks the credentials need s3:GetObject and s3:ListBucket, and a "
                   "publisher's also s3:PutObject and s3:DeleteObject");
  }
  if (code.empty()) {
    return because(ErrorCode::protocol, "that is not S3's kind of reply: check option s3_endpoint");
  }
  return because(ErrorCode::store, "the server refuses the request");
}

}  // namespace lanyard::objects
