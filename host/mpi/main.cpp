#include "host/mpi/mpi_launch.hpp"

int main(int argc, char** argv) {
  return tailbound::program_main(argc, argv, std::make_shared<tailbound::mpi::MpiLaunch>());
}
