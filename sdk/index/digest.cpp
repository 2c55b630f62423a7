#include "index/digest.hpp"

#include "base/random.hpp"

namespace lanyard::index {

DigestKey DigestKey::random() {
  return {randomNumber(), randomNumber()};
}

}  // namespace lanyard::index
