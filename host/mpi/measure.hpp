#pragma once

#include "host/mpi/mpi_launch.hpp"

namespace tailbound::mpi {

/// `measure pingpong|noise|gather`. It refers to the launch.
[[nodiscard]] cli::Command measure_command(MpiLaunch& launch);

}  // namespace tailbound::mpi
