#include "host/cli/invocation.hpp"

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>

#include "host/cli/progress.hpp"
#include "host/driver/json.hpp"
#include "support/atomic_file.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace tailbound::cli {
namespace {

void say(const char* kind, const std::string& message) {
  std::fputs(text_of("{}: {}\n", kind, printable(message)).c_str(), stderr);
}

/// A long sweep can earn a warning a row, and the run record keeps them all.
void say_warnings(const std::vector<std::string>& warnings) {
  constexpr std::size_t most_shown = 20;
  for (std::size_t i = 0; i < std::min(warnings.size(), most_shown); ++i) say("warning", warnings[i]);
  if (warnings.size() > most_shown) {
    say("warning", text_of("{} more; with --out, the run record lists them all", warnings.size() - most_shown));
  }
}

int read_small(const char* flag, const std::string& text, double least) {
  return text.empty() ? 0
                      : static_cast<int>(read_quantity(flag, text, {.unit = Unit::count, .low = least, .high = 1024}));
}

std::uint64_t read_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error == std::errc() && end == text.data() + text.size()) return seed;
  return static_cast<std::uint64_t>(read_quantity("--seed", text, domains::count));
}

std::string record_path(const std::string& path) { return path + ".run.json"; }

}  // namespace

Flags Invocation::hardware_flags() {
  return {{"--backend", &options_.backend, "NAME", "auto, cpu, cuda or kokkos; auto takes a GPU where there is one"},
          {"--device", &device_, "N", "which GPU (default 0)"},
          {"--threads", &threads_, "N", "(default: every core)"},
          {"--simd", &options_.simd, "NAME", "force one of the SIMD targets that `tailbound devices` lists"},
          {"--seed", &seed_, "N", "(default 1)"}};
}

void Invocation::check_destination(const std::string& path) {
  check_writable(path);
  if (!is_stream(path)) check_writable(record_path(path));
}

Report Invocation::run(const Command& command) {
  options_.device = read_small("--device", device_, 0);
  options_.threads = read_small("--threads", threads_, 1);
  if (!seed_.empty()) options_.seed = read_seed(seed_);
  Report report;
  {
    Progress progress;
    RunOptions options = options_;
    options.progress = [&](const std::string& task, double share) { progress.show(task, share); };
    report = command.run(options);
    wall_s_ = progress.elapsed_s();
  }
  for (const OutputFile& file : report.files) write_atomically(file.path, file.bytes);
  say_warnings(report.warnings);
  for (const std::string& note : report.notes) say("note", note);
  return report;
}

void Invocation::save(const Report& report, const std::string& path, Format format) const {
  write_atomically(path, render(report.table, format));
  if (!is_stream(path)) write_atomically(record_path(path), driver::run_record(report, arguments_, options_, wall_s_));
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw RunError(text_of("cannot write to standard output: {}", std::strerror(errno)));
  }
}

int guarded(const std::function<int()>& body) {
  try {
    return body();
  } catch (const InputError& error) {
    say("error", error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    say("error", "ran out of memory");
  } catch (const std::exception& error) {
    say("error", error.what());
  }
  return 1;
}

}  // namespace tailbound::cli
