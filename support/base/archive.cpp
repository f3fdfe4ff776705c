#include "support/base/archive.hpp"

#include <zlib.h>

#include <array>
#include <charconv>

#include "tailbound/errors.hpp"

namespace tailbound {
inline namespace support {
namespace {

[[noreturn]] void cut_short() { throw InputError("the saved state is damaged"); }

}  // namespace

void Archive::word(std::uint64_t& value) {
  if (!loading_) {
    std::array<char, 20> digits{};
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr) += ' ';
    return;
  }
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  if (error != std::errc() || end == rest_.data() + rest_.size()) cut_short();
  rest_.remove_prefix(end - rest_.data() + 1);
}

std::size_t Archive::length(std::size_t size) {
  (*this)(size);
  if (loading_ && size > rest_.size()) cut_short();
  return size;
}

void Archive::bytes(std::string& value) {
  const std::size_t size = length(value.size());
  if (loading_) {
    value = rest_.substr(0, size);
    rest_.remove_prefix(size);
  } else {
    text_ += value;
  }
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace support
}  // namespace tailbound
