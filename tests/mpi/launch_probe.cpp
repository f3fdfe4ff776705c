// Shows the tests what an MPI launch does where no command can. `share` prints the first process's cores and memory,
// and a number makes a merge fail on the process of that rank.

#include <functional>
#include <string>

#include "host/cli/invocation.hpp"
#include "host/mpi/mpi_launch.hpp"
#include "support/base/memory.hpp"

int main(int argc, char** argv) {
  const auto shared = std::make_shared<tailbound::mpi::MpiLaunch>();
  tailbound::mpi::MpiLaunch& launch = *shared;
  const tailbound::cli::Invocation invocation(argc, argv, shared);
  return tailbound::cli::guarded(&launch, [&] {
    const std::string task = argc > 1 ? argv[1] : "";
    if (task == "share" && launch.rank() == 0)
      tailbound::cli::print(std::to_string(invocation.options().threads) + " " +
                            std::to_string(tailbound::usable_memory()));
    static_cast<void>(launch.combine("x", [&](const std::string& first, const std::string& second) {
      if (task == std::to_string(launch.rank())) throw tailbound::RunError("the merge failed");
      return first + second;
    }));
    return 0;
  });
}
