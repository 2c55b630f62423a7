#include "resp/frame.hpp"

#include "base/text.hpp"
#include "resp/scanner.hpp"

namespace lanyard::resp {

Type Frame::type() const noexcept {
  switch (bytes_[0]) {
    case '+':
      return Type::status;
    case '-':
      return Type::error;
    case ':':
      return Type::integer;
    case '$':
      return bytes_[1] == '-' ? Type::null : Type::bulk;
    default:
      return bytes_[1] == '-' ? Type::null : Type::array;
  }
}

std::string_view Frame::text() const noexcept {
  const Type kind = type();
  if (kind != Type::status && kind != Type::error && kind != Type::bulk) return {};
  const std::size_t start = kind == Type::bulk ? bytes_.find('\n') + 1 : 1;
  return bytes_.substr(start, bytes_.size() - start - 2);
}

std::int64_t Frame::integer() const noexcept {
  if (!is(Type::integer)) return 0;
  return parseNumber<std::int64_t>(bytes_.substr(1, bytes_.size() - 3)).value_or(0);
}

std::vector<Frame> Frame::elements() const {
  std::vector<Frame> elements;
  if (!is(Type::array)) return elements;
  const std::size_t header = bytes_.find('\r');
  elements.reserve(parseNumber<std::size_t>(bytes_.substr(1, header - 1)).value_or(0));
  Scanner scanner(bytes_.size());
  for (auto rest = bytes_.substr(header + 2); !rest.empty();) {
    const std::size_t size = scanner.scan(rest).size;
    elements.emplace_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return elements;
}

std::string_view Frame::errorWord() const noexcept {
  if (!is(Type::error)) return {};
  const auto message = text();
  return message.substr(0, message.find(' '));
}

}  // namespace lanyard::resp
