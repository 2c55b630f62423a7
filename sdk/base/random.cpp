#include "base/random.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <stdexcept>
#include <vector>

namespace lanyard {
namespace {

void fill(void* bytes, std::size_t size) {
  if (RAND_bytes(static_cast<unsigned char*>(bytes), static_cast<int>(size)) != 1) {
    throw std::runtime_error("OpenSSL's random generator failed");
  }
}

}  // namespace

std::uint64_t randomNumber() {
  std::uint64_t number = 0;
  fill(&number, sizeof number);
  return number;
}

std::string randomId(std::size_t length) {
  std::vector<unsigned char> bytes(length);
  fill(bytes.data(), length);
  std::vector<unsigned char> text(2 * length + 4);
  EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(length));
  text.resize(length);
  return {text.begin(), text.end()};
}

}  // namespace lanyard
