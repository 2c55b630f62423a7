#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lanyard/revocation.hpp"

namespace lanyard::journal {

/// What a cutoff is kept for: a principal and an effect.
struct Subject {
  Scope scope;
  Effect effect;
  std::string_view id;

  /// As the journal stores it: a letter for the scope, one for the effect, and the id.
  [[nodiscard]] std::string encode() const;
  /// Nothing if the bytes are of an unknown kind.
  static std::optional<Subject> decode(std::string_view bytes);
};

/// Appends the encoded subject after its length, in two bytes, little-endian.
void pack(const Subject& subject, std::string& packed);
/// Takes the first subject off the front. Nothing if it is cut short or of an unknown kind.
std::optional<Subject> unpack(std::string_view& packed);

}  // namespace lanyard::journal
