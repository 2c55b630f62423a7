#include <future>

#include "lanyard/mock_s3.hpp"
#include "objects/bucket_address.hpp"
#include "objects/credential_cache.hpp"
#include "objects/credential_services.hpp"
#include "objects/credential_sources.hpp"
#include "objects/sha256.hpp"
#include "objects/stand_in.hpp"
#include "stack/files.hpp"
#include "stack/wait.hpp"

// AWS's own and link-local addresses go only to functions that contact nothing.

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using objects::Environment;
using Time = std::chrono::system_clock::time_point;

const Time may_24_2013 = std::chrono::sys_days(std::chrono::May / 24 / 2013);
const char* const full_uri = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
const char* const relative_uri = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI";

Instant later() {
  return Clock::now() + stack::patience;
}

Result<S3Credentials> credentialsIn(const Environment& environment) {
  const objects::Gate gate;
  objects::HttpClient http(gate, "", stack::patience);
  return objects::CredentialSources{nullptr, environment, "us-east-1", http}(later());
}

std::string summary(const Result<S3Credentials>& found) {
  if (!found.ok()) return found.error().message;
  return found->access_key_id + ' ' + found->secret_access_key + ' ' + found->session_token;
}

const std::string sts_reply =
    "<AssumeRoleWithWebIdentityResponse><Credentials><AccessKeyId>sts</AccessKeyId>"
    "<SecretAccessKey>s&amp;&#43;&#x2F;</SecretAccessKey><SessionToken>\n t\n</SessionToken>"
    "<Expiration>2013-05-24T00:00:00.123Z</Expiration></Credentials>"
    "</AssumeRoleWithWebIdentityResponse>";
const std::string container_reply =
    R"({"AccessKeyId": "pod", "SecretAccessKey": "s", "Token": "t",)"
    R"( "Expiration": "2013-05-24T09:00:00+09:00"})";

TEST_CASE("signatures match the examples in AWS's reference for S3") {
  const auto signature = [](objects::RequestHead request, std::string_view body) {
    request.headers["host"] = "examplebucket.s3.amazonaws.com";
    request.headers["x-amz-content-sha256"] = objects::sha256Hex(body);
    sign(request, {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, "us-east-1",
         may_24_2013);
    return request.headers["authorization"];
  };
  CHECK(signature({"GET", "/test.txt", {}, {{"range", "bytes=0-9"}}}, "") ==
        "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request,"
        "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date,"
        "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
  const objects::Headers stored{{"date", "Fri, 24 May 2013 00:00:00 GMT"},
                                {"x-amz-storage-class", "REDUCED_REDUNDANCY"}};
  CHECK(signature({"PUT", "/test$file.text", {}, stored}, "Welcome to Amazon S3.")
            .ends_with("=98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd"));
  CHECK(signature({"GET", "/", {{"lifecycle", ""}}}, "")
            .ends_with("=fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543"));
  CHECK(signature({"GET", "/", {{"prefix", "J"}, {"max-keys", "2"}}}, "")
            .ends_with("=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"));
}

TEST_CASE("the options, then the environment, then the profile say where a bucket is") {
  const stack::TempFolder folder;
  Options options;
  Environment environment;
  auto& variables = environment.variables;
  const auto where = [&](const std::string& bucket = "b") {
    const auto found = objects::BucketAddress::find(bucket, options, environment);
    return found.ok() ? found->server.origin() + found->path + ' ' + found->region
                      : found.error().message;
  };
  CHECK(where() == "https://b.s3.us-east-1.amazonaws.com us-east-1");
  CHECK(where("a.b") == "https://s3.us-east-1.amazonaws.com/a.b us-east-1");
  variables["AWS_CONFIG_FILE"] = folder.write("config", "[default]\nregion = cn-north-1\n");
  CHECK(where() == "https://b.s3.cn-north-1.amazonaws.com.cn cn-north-1");
  variables["AWS_DEFAULT_REGION"] = "r1";
  folder.write("config", "[default]\nregion = r0\nendpoint_url = https://e0:443\n");
  CHECK(where() == "https://e0/b r1");
  variables["AWS_REGION"] = "r2\r\n";
  variables["AWS_ENDPOINT_URL"] = "HTTP://E1:9000/";
  CHECK(where() == "http://e1:9000/b r2");
  variables["AWS_ENDPOINT_URL_S3"] = "http://[::1]/base/";
  CHECK(where() == "http://[::1]/base/b r2");
  variables["AWS_ENDPOINT_URL_S3"] = "e2:9000";
  CHECK(where().starts_with("AWS_ENDPOINT_URL_S3: it must start with"));
  variables["AWS_REGION"] = "other.test/";
  CHECK(where() == "AWS_REGION is not a region's name");
  options.s3_region = "r3";
  options.s3_endpoint = "https://e3";
  CHECK(where() == "https://e3/b r3");

  CHECK(objects::stsEndpoint("eu-west-1", {})->origin() == "https://sts.eu-west-1.amazonaws.com");
  CHECK(objects::stsEndpoint("eu-west-1", environment)->origin() == "http://e1:9000");
}

TEST_CASE("a container's endpoint is plain HTTP only if it is local") {
  const auto endpoint = [](const char* variable, const char* value) {
    return objects::containerEndpoint({{{variable, value}}});
  };
  CHECK_FALSE(objects::namesContainerEndpoint({{{relative_uri, " "}}}));
  const auto ecs =
      *objects::containerEndpoint({{{relative_uri, "/v2/id?a=b"}, {full_uri, "https://other"}}});
  CHECK(ecs.origin() + ecs.target == "http://169.254.170.2/v2/id?a=b");
  checkFailure(endpoint(relative_uri, ".other.test/"), ErrorCode::invalid_option, "start with /");
  for (const char* url :
       {"http://127.0.0.9:1/a", "http://localhost", "http://[::1]/", "http://169.254.170.23/v1",
        "http://[fd00:ec2::23]/v1", "https://other"}) {
    CHECK(endpoint(full_uri, url).ok());
  }
  for (const char* url : {"http://other.test/", "http://127.0.0.1.other.test/", "http://10.0.0.1",
                          "http://localhost@other.test/", "http://169.254.169.254/",
                          "https://169.254.169.254/", "https://[fd00:ec2::254]/", "file:///a"}) {
    checkFailure(endpoint(full_uri, url), ErrorCode::invalid_option, full_uri);
  }
}

TEST_CASE("the first source that is set up gives the credentials") {
  const stack::TempFolder home;
  const StandIn sts(200, sts_reply);
  const StandIn container(200, container_reply);
  Environment environment{{{"HOME", home.path()}, {"AWS_ENDPOINT_URL_STS", sts.url()}}};
  auto& variables = environment.variables;
  checkFailure(credentialsIn(environment), ErrorCode::authentication, "no credentials");

  variables[full_uri] = container.url() + "/v1?id=1";
  variables["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = "fixed";
  CHECK(credentialsIn(environment)->expires_at == may_24_2013);
  variables["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] = home.write("token", "rotated\r\n");
  CHECK(summary(credentialsIn(environment)) == "pod s t");
  CHECK(container.requests().at(0).starts_with("GET /v1?id=1 "));
  CHECK(contains(container.requests().at(0), "authorization: fixed\r\n"));
  CHECK(contains(container.requests().at(1), "authorization: rotated\r\n"));

  std::filesystem::create_directory(home.path() / ".aws");
  home.write(".aws/credentials", "[default]\naws_access_key_id=saved\naws_secret_access_key=s\n");
  CHECK(summary(credentialsIn(environment)) == "saved s ");

  variables["AWS_WEB_IDENTITY_TOKEN_FILE"] = home.write("identity", "a.b+c\n");
  checkFailure(credentialsIn(environment), ErrorCode::invalid_option, "AWS_ROLE_ARN");
  variables["AWS_ROLE_ARN"] = "arn:aws:iam::1:role/r";
  CHECK(summary(credentialsIn(environment)) == "sts s&+/ t");
  CHECK(credentialsIn(environment)->expires_at == may_24_2013);
  CHECK(sts.requests().at(0).ends_with(
      "\r\nAction=AssumeRoleWithWebIdentity&RoleArn=arn%3Aaws%3Aiam%3A%3A1%3Arole%2Fr"
      "&RoleSessionName=lanyard&Version=2011-06-15&WebIdentityToken=a.b%2Bc"));

  variables["AWS_SECRET_ACCESS_KEY"] = "hunter2\n";
  checkFailure(credentialsIn(environment), ErrorCode::invalid_option, "AWS_ACCESS_KEY_ID");
  variables["AWS_ACCESS_KEY_ID"] = "exported";
  CHECK(summary(credentialsIn(environment)) == "exported hunter2 ");
  variables["AWS_SESSION_TOKEN"] = "hunter2\r\nother: header";
  checkFailure(credentialsIn(environment), ErrorCode::invalid_option, "unprintable");
}

TEST_CASE("a service's failure is told without its reply") {
  const auto check = [](int status, const std::string& body, ErrorCode code, const char* cause) {
    const StandIn service(status, body);
    checkFailure(credentialsIn({{{full_uri, service.url()}}}), code, cause);
  };
  check(403, "<Code>AccessDenied</Code>hunter2", ErrorCode::authentication, "403 AccessDenied");
  check(503, "hunter2", ErrorCode::unavailable, "503");
  check(200, "hunter2", ErrorCode::protocol, "not a set of credentials");
  check(200, std::string(60'000, '['), ErrorCode::protocol, "not a set of credentials");
  check(200, R"({"AccessKeyId": "a", "SecretAccessKey": "hunter2", "Expiration": "soon"})",
        ErrorCode::protocol, "not a set of credentials");
}

TEST_CASE("a profile is read as people save it") {
  const stack::TempFolder folder;
  const auto read = [&](const std::string& text, const char* profile = "") {
    return credentialsIn({{{"AWS_SHARED_CREDENTIALS_FILE", folder.write("credentials", text)},
                           {"AWS_PROFILE", profile}}});
  };
  for (const char* text :
       {"[default]\naws_access_key_id = a\naws_secret_access_key = s/#+=",
        "\xEF\xBB\xBF[Default] \r\n\r\nAWS_ACCESS_KEY_ID=a\r\nAWS_Secret_Access_Key=\"s/#+=\"\r\n",
        "# Mine\r[ default ]\r\taws_access_key_id: a ; old\r  aws_secret_access_key\t=\ts/#+= \r",
        "[other]\nrubbish\n[default]\naws_access_key_id = a\ns3 =\n  aws_access_key_id = nested\n"
        "aws_secret_access_key = s/#+=\n[last]\naws_session_token = t\n"}) {
    CHECK(summary(read(text)) == "a s/#+= ");
  }
  CHECK(summary(read("[profile  my app]\naws_access_key_id=a\naws_secret_access_key=s\n"
                     "aws_session_token=t",
                     "my app")) == "a s t");
  checkFailure(read("[default]\n", "app"), ErrorCode::invalid_option, "AWS_PROFILE");
  checkFailure(read("[default]\n\nhunter2\n"), ErrorCode::invalid_option, "line 3");
  checkFailure(read("\xFF\xFE[\0d\0"s), ErrorCode::invalid_option, "UTF-8");
  checkFailure(read("[default]\naws_secret_access_key=hunter2"), ErrorCode::invalid_option, "both");
  checkFailure(read("[default]\nrole_arn=r\naws_access_key_id=a\naws_secret_access_key=hunter2"),
               ErrorCode::invalid_option, "role_arn");
}

TEST_CASE("credentials are renewed early, and kept for as long as they last if that fails") {
  Time now = may_24_2013;
  int asked = 0;
  bool failing = false;
  std::vector<std::string> warnings;
  objects::CredentialCache cache(
      [&](Instant) -> Result<S3Credentials> {
        ++asked;
        if (failing) return Error(ErrorCode::unavailable, "down");
        return S3Credentials{std::to_string(asked), "s", "", now + 1h};
      },
      [&](LogLevel, std::string_view line) { warnings.emplace_back(line); });
  const auto after = [&](std::chrono::seconds wait) { return cache.get(now += wait, later()); };

  const S3Credentials first = *after(0s);
  CHECK(after(44min)->access_key_id == "1");
  CHECK(after(2min)->access_key_id == "2");
  cache.reject(first);
  failing = true;
  CHECK(after(50min)->access_key_id == "2");
  CHECK(after(1s)->access_key_id == "2");
  CHECK(asked == 3);
  CHECK(warnings.size() == 1);
  checkFailure(after(10min), ErrorCode::unavailable, "down");
  failing = false;
  CHECK(after(0s)->access_key_id == "5");
}

TEST_CASE("a slow renewal holds up no other caller") {
  std::promise<void> entered;
  std::promise<void> released;
  const auto release = released.get_future();
  const auto entry = entered.get_future();
  int asked = 0;
  objects::CredentialCache cache(
      [&](Instant) -> Result<S3Credentials> {
        if (++asked == 2) {
          entered.set_value();
          release.wait_for(stack::patience);
        }
        return S3Credentials{std::to_string(asked), "s", "", may_24_2013 + 1h};
      },
      nullptr);
  const auto keyAfter = [&](std::chrono::minutes wait) {
    return cache.get(may_24_2013 + wait, later())->access_key_id;
  };
  CHECK(keyAfter(0min) == "1");
  auto renewing = std::async(std::launch::async, keyAfter, 50min);
  entry.wait();
  CHECK(keyAfter(50min) == "1");
  released.set_value();
  CHECK(renewing.get() == "2");
}

TEST_CASE("a store renews credentials that S3 calls expired, and outwaits a busy source") {
  mock::S3Server server;
  Options options = server.options();
  options.timeout = stack::patience;
  int asked = 0;
  options.s3_credentials = [&, current = options.s3_credentials]() -> Result<S3Credentials> {
    if (++asked == 2) return Error(ErrorCode::unavailable, "busy");
    return current();
  };
  const auto store = openS3(options);
  REQUIRE(store->put("head", "one", "")->has_value());
  server.rotateCredentials({"next", "secret", "token/+="});
  CHECK(store->get("head", "", 3)->bytes == "one");
  CHECK(store->list().ok());
  CHECK(asked == 3);

  options.s3_credentials = []() -> Result<S3Credentials> { throw std::runtime_error("hunter2"); };
  checkFailure(openS3(options)->list(), ErrorCode::authentication, "s3_credentials");
}

}  // namespace
}  // namespace lanyard::test
