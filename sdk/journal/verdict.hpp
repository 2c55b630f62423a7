#pragma once

#include <string>
#include <vector>

#include "lanyard/revocation.hpp"

namespace lanyard::journal {

/// The encoded subjects whose cutoffs decide a token's verdict: for each of its principals, the
/// logout subject and then the refresh subject.
std::vector<std::string> subjectsOf(const Token& token);

}  // namespace lanyard::journal
