#pragma once

namespace tailbound {
inline namespace support {

/// The value that Student's t exceeds with this probability.
[[nodiscard]] double student_above(double degrees, double probability);

}  // namespace support
}  // namespace tailbound
