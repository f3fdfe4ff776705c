// Compiled once for each program or library that holds the emulator.

#include "tests/ptx/emulator.hpp"

const char* const tailbound::ptx::ptx_file = PTX_FILE;
