#include "tailbound/experiment.hpp"

#include <filesystem>

#include "host/cli/flags.hpp"
#include "host/cli/invocation.hpp"
#include "support/base/format.hpp"

namespace tailbound {

int experiment_main(const Experiment& experiment, int argc, const char* const* argv) {
  return cli::guarded(nullptr, [&] {
    std::string folder = "results";
    bool quick = false;
    const cli::Command command{.summary = experiment.description,
                               .examples = {"--quick --out-dir results"},
                               .flags = {{"--out-dir", &folder, "FOLDER", "where the results go (default results)"},
                                         {"--quick", &quick, "", "a run of a few seconds"}},
                               .run = [&](const RunOptions& options) { return experiment.run(options, quick); }};
    cli::Invocation invocation(argc, argv);
    if (const auto help = parse_flags(experiment.name, command, invocation.hardware_flags(), invocation.arguments())) {
      cli::print(*help);
      return 0;
    }
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) refuse("--out-dir {}: cannot make it: {}", folder, error.message());
    const std::string path = std::filesystem::path(folder) / (experiment.name + ".csv");
    const std::string picture = std::filesystem::path(path).replace_extension(".svg");
    invocation.check_destinations(path, picture);

    const Report report = invocation.run(command);
    invocation.save(report, path, Format::csv);
    cli::save_plot(experiment.drawn ? experiment.drawn(report.table) : report.table, experiment.plot, picture);
    cli::print(text_of("{}\n\n{}\nAll {} rows are in {}\n", experiment.description,
                       render(experiment.summary(report.table), Format::table), report.table.size(), path));
    return 0;
  });
}

}  // namespace tailbound
