#include "cli/uid_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <system_error>

#include "base/text.hpp"
#include "cli/invocation.hpp"
#include "lanyard/limits.hpp"

namespace lanyard::cli {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
/// Leaves room for spaces around the longest uid.
constexpr std::size_t longest_line = 8 * limits::id_bytes;

bool isUtf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto character = utf::utf_traits<char>::decode(next, text.end());
    if (character == utf::illegal || character == utf::incomplete) return false;
  }
  return true;
}

/// Text in another encoding, or with a second column, would revoke nobody and seem to succeed.
std::string problemWith(std::string_view line, std::string_view uid) {
  const bool has_zero = line.find('\0') != std::string_view::npos;
  if (has_zero || line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
    return "is UTF-16 or binary; save the file as UTF-8";
  }
  if (line.size() > longest_line || uid.size() > limits::id_bytes) {
    return "is longer than a uid's " + std::to_string(limits::id_bytes) + " bytes";
  }
  if (!isUtf8(uid)) return "is not UTF-8; save the file as UTF-8";
  if (std::ranges::any_of(uid, [](unsigned char byte) { return byte < ' '; })) {
    return "holds a tab or another control character; give one uid a line";
  }
  return {};
}

}  // namespace

Result<UidFile> UidFile::open(const std::string& path) {
  const auto leave_open = [](std::FILE*) { return 0; };
  const std::string name = path == "-" ? "standard input" : '"' + printable(path) + '"';
  UidFile file(path == "-" ? Stream(stdin, leave_open)
                           : Stream(std::fopen(path.c_str(), "rbe"), std::fclose),
               name);
  if (!file.stream_) return file.unreadable();
  if (const auto checked = file.checkAndRewind(); !checked.ok()) return checked.error();
  return file;
}

Result<void> UidFile::checkAndRewind() {
  struct stat status{};
  if (::fstat(::fileno(stream_.get()), &status) != 0) return unreadable();
  const bool regular = S_ISREG(status.st_mode);
  const off_t start = ::ftello(stream_.get());
  for (;; ++size_) {
    const auto uid = nextUid();
    if (!uid.ok()) return uid.error();
    if (uid->empty()) break;
    if (regular) continue;
    kept_.insert(kept_.end(), uid->begin(), uid->end());
    kept_.push_back('\n');
  }
  if (size_ == 0) return badUsage(name_ + " holds no uid");

  line_number_ = 0;
  if (!regular) stream_ = Stream(::fmemopen(kept_.data(), kept_.size(), "r"), std::fclose);
  if (!stream_ || (regular && ::fseeko(stream_.get(), start, SEEK_SET) != 0)) return unreadable();
  return {};
}

Result<std::vector<Principal>> UidFile::read(std::size_t most) {
  std::vector<Principal> users;
  while (users.size() < most) {
    const auto uid = nextUid();
    if (!uid.ok()) return uid.error();
    if (uid->empty()) break;
    users.push_back(Principal::user(*uid));
  }
  return users;
}

Result<std::string> UidFile::nextUid() {
  while (std::feof(stream_.get()) == 0) {
    const std::string line = nextLine();
    if (std::ferror(stream_.get()) != 0) return unreadable();
    // On any line, since files get joined.
    const std::size_t mark = line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    const std::string_view uid = trim(std::string_view(line).substr(mark));
    if (const std::string problem = problemWith(line, uid); !problem.empty()) {
      return badUsage("line " + std::to_string(line_number_) + " of " + name_ + ' ' + problem);
    }
    if (!uid.empty()) return std::string(uid);
  }
  return std::string();
}

/// Stops early in a line that is too long.
std::string UidFile::nextLine() {
  ++line_number_;
  std::string line;
  while (line.size() <= longest_line) {
    const int byte = std::getc(stream_.get());
    if (byte == '\r') {
      const int after = std::getc(stream_.get());
      if (after != '\n') static_cast<void>(std::ungetc(after, stream_.get()));
    }
    if (byte == EOF || byte == '\r' || byte == '\n') break;
    line.push_back(static_cast<char>(byte));
  }
  return line;
}

Error UidFile::unreadable() const {
  const std::string reason = std::generic_category().message(errno);
  return badUsage("cannot read " + name_ + ": " + reason);
}

}  // namespace lanyard::cli
