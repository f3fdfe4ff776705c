#pragma once

namespace tailbound::cli {

/// The whole of the program `tailbound`. Returns its exit status.
[[nodiscard]] int program_main(int argc, const char* const* argv);

}  // namespace tailbound::cli
