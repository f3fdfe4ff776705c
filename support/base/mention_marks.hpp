#pragma once

namespace tailbound {
inline namespace support {

// What encloses a parameter, as name or name=value, in the text of a `Message`. `printable` takes them out of users'
// text.
inline constexpr char mention_start = '\x01';
inline constexpr char mention_end = '\x02';

}  // namespace support
}  // namespace tailbound
