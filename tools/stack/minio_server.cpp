#include "stack/minio_server.hpp"

#include <stdexcept>

#include "objects/environment.hpp"
#include "objects/sha256.hpp"
#include "objects/signature.hpp"
#include "stack/socket.hpp"

namespace lanyard::stack {
namespace {

constexpr const char* region = "us-east-1";

}  // namespace

MinioServer::MinioServer() {
  if (!findProgram("minio"))
    throw std::runtime_error("minio is not on PATH: run scripts/setup test");
  restart();
}

std::vector<std::string> MinioServer::environment() const {
  return objects::variablesFor(endpoint(), region, credentials());
}

Options MinioServer::options(const std::string& prefix) const {
  Options options;
  options.chunks = "s3://" + bucket() + '/' + prefix;
  options.s3_endpoint = endpoint();
  options.s3_region = region;
  options.s3_credentials = []() -> Result<S3Credentials> { return credentials(); };
  return options;
}

std::unique_ptr<Process> MinioServer::launch() const {
  // It inherits no setting of the user's, and is told to contact nobody.
  return std::make_unique<Process>(std::vector<std::string>{
      "env", "-i", "HOME=" + folder().path().string(),
      "MINIO_ROOT_USER=" + credentials().access_key_id,
      "MINIO_ROOT_PASSWORD=" + credentials().secret_access_key, "MINIO_UPDATE=off",
      "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off", findProgram("minio").value(), "server",
      "--quiet", "--address", address().toString(), "--certs-dir", folder().file("certs"),
      folder().file("data")});
}

/// It is ready once it can make the bucket, or says that it has it.
bool MinioServer::ready() const {
  objects::RequestHead request{.method = "PUT",
                               .path = '/' + bucket(),
                               .headers = {{"host", address().toString()},
                                           {"x-amz-content-sha256", objects::sha256Hex("")}}};
  objects::sign(request, credentials(), region, std::chrono::system_clock::now());
  std::string text = "PUT " + request.target() + " HTTP/1.1\r\ncontent-length: 0\r\n";
  for (const auto& [name, value] : request.headers) text += name + ": " + value + "\r\n";

  const Socket socket = Socket::connect(address(), std::chrono::seconds(2));
  socket.send(text + "\r\n");
  const std::string reply = socket.receive();
  return reply.starts_with("HTTP/1.1 200") || reply.starts_with("HTTP/1.1 409");
}

}  // namespace lanyard::stack
