#pragma once

#include <string>
#include <vector>

#include "lanyard/options.hpp"
#include "stack/server.hpp"

namespace lanyard::stack {

/// MinIO on plain HTTP, with one bucket.
class MinioServer final : public Server {
 public:
  MinioServer();

  /// `http://host:port`
  [[nodiscard]] std::string endpoint() const { return "http://" + address().toString(); }
  [[nodiscard]] static std::string bucket() { return "lanyard"; }
  [[nodiscard]] static S3Credentials credentials() { return {"lanyard-key", "lanyard-secret"}; }
  /// `NAME=value` for each of AWS's variables that leads another process here.
  [[nodiscard]] std::vector<std::string> environment() const;
  /// With `chunks`, `s3_endpoint`, `s3_region` and `s3_credentials` set.
  [[nodiscard]] Options options(const std::string& prefix = "chunks") const;

 private:
  [[nodiscard]] std::unique_ptr<Process> launch() const override;
  [[nodiscard]] bool ready() const override;
};

}  // namespace lanyard::stack
