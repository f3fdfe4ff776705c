#pragma once

// As much of Protocol Buffers' wire format as it takes to walk the fields of a message.

#include <cstdint>
#include <exception>
#include <string_view>

namespace tailbound::replay {

/// Thrown where bytes end too soon, or are no such format.
struct BadProtobuf : std::exception {};

class ProtobufReader {
 public:
  struct Field {
    std::uint64_t number = 0;
    std::uint64_t value = 0;  ///< of a varint, or of a fixed width
    std::string_view bytes;   ///< of a text, a message or a packed list
    bool has_bytes = false;
  };

  explicit ProtobufReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  [[nodiscard]] std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    throw BadProtobuf();
  }

  /// Bytes that follow their length.
  [[nodiscard]] std::string_view delimited() { return take(varint()); }

  [[nodiscard]] Field field() {
    enum WireType { variable = 0, fixed64 = 1, with_length = 2, fixed32 = 5 };
    const std::uint64_t key = varint();
    Field found{.number = key >> 3};
    const std::uint64_t type = key & 7;
    if (found.number == 0) throw BadProtobuf();
    if (type == variable) {
      found.value = varint();
    } else if (type == with_length) {
      found.bytes = delimited();
      found.has_bytes = true;
    } else if (type == fixed64 || type == fixed32) {
      const std::string_view bytes = take(type == fixed64 ? 8 : 4);
      for (std::size_t i = 0; i < bytes.size(); ++i)
        found.value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    } else {
      throw BadProtobuf();
    }
    return found;
  }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw BadProtobuf();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace tailbound::replay
