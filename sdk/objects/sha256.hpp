#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

// All of these throw std::runtime_error if OpenSSL fails.
namespace lanyard::objects {

class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);
  /// The digest in lower-case hexadecimal. Nothing may be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_;
};

inline std::string sha256Hex(std::string_view bytes) {
  return Sha256().add(bytes).finish();
}

/// 32 raw bytes.
std::string hmacSha256(std::string_view key, std::string_view message);

std::string hex(std::string_view bytes);

}  // namespace lanyard::objects
