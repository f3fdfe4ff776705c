#include "host/cli/program.hpp"
#include "host/mpi/measure.hpp"

int main(int argc, char** argv) {
  const auto launch = std::make_shared<tailbound::mpi::MpiLaunch>();
  return tailbound::cli::program_main({"tailbound-mpi", {measure_command(*launch)}, launch}, argc, argv);
}
