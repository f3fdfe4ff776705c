#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tailbound {
inline namespace support {

/// Values as decimal numbers with blanks between, the same on every machine. A type lists its members once, in a
/// `transfer(archive, value)` that serves both saving and loading.
class Archive {
 public:
  /// For saving.
  Archive() = default;
  /// For loading. Throws `InputError` if the text runs out.
  explicit Archive(std::string_view text) : loading_(true), rest_(text) {}

  [[nodiscard]] std::string take_text() { return std::move(text_); }

  void word(std::uint64_t& value);
  void bytes(std::string& value);
  /// The length of a list that follows.
  std::size_t length(std::size_t size);

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(*this, values), ...);
  }

 private:
  bool loading_ = false;
  std::string text_;
  std::string_view rest_;
};

template <class T>
requires std::integral<T> || std::is_enum_v<T>
void transfer(Archive& archive, T& value) {
  auto word = static_cast<std::uint64_t>(value);
  archive.word(word);
  value = static_cast<T>(word);
}

template <std::floating_point T>
void transfer(Archive& archive, T& value) {
  auto bits = std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
  archive(bits);
  value = std::bit_cast<T>(bits);
}

__extension__ using Unsigned128 = unsigned __int128;

inline void transfer(Archive& archive, Unsigned128& value) {
  auto high = static_cast<std::uint64_t>(value >> 64);
  auto low = static_cast<std::uint64_t>(value);
  archive(high, low);
  value = Unsigned128{high} << 64 | low;
}

inline void transfer(Archive& archive, std::string& value) { archive.bytes(value); }

template <class T>
void transfer(Archive& archive, std::vector<T>& values) {
  values.resize(archive.length(values.size()));
  for (T& value : values) archive(value);
}

template <class T>
[[nodiscard]] std::string saved(T& value) {
  Archive archive;
  archive(value);
  return archive.take_text();
}

template <class T>
[[nodiscard]] T loaded(std::string_view text) {
  T value{};
  Archive archive(text);
  archive(value);
  return value;
}

/// CRC-32, as zlib has it.
[[nodiscard]] std::uint32_t checksum(std::string_view bytes);

template <class T>
[[nodiscard]] std::uint32_t checksum_of(const std::vector<T>& numbers) {
  return checksum({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)});
}

}  // namespace support
}  // namespace tailbound
