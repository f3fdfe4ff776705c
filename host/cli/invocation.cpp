#include "host/cli/invocation.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "host/cli/progress.hpp"
#include "host/output/json.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/atomic_file.hpp"
#include "support/text/lists.hpp"
#include "support/text/units.hpp"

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

Domain small_count(double least) { return {.unit = Unit::count, .low = least, .high = 1024}; }

std::uint64_t read_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error == std::errc() && end == text.data() + text.size()) return seed;
  return static_cast<std::uint64_t>(read_quantity("--seed", text, domains::count));
}

std::string record_path(const std::string& path) { return path + ".run.json"; }

std::string plot_format(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  return choose("the extension of --plot " + printable(path),
                dot == std::string::npos || dot + 1 == path.size() ? path : path.substr(dot + 1),
                {"svg", "png", "pdf"});
}

std::atomic<bool> signalled = false;

/// A second Ctrl-C ends the program at once.
std::function<bool()> stop_on_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { signalled = true; };
    action.sa_flags = SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal, &action, nullptr);
  }
  return [] { return signalled.load(); };
}

}  // namespace

void save_plot(const Table& rows, const Plot& plot, const std::string& path) {
  std::vector<std::string> warnings;
  if (const auto picture = draw(rows, plot, plot_format(path), warnings)) write_atomically(path, *picture);
  say_warnings(warnings);
}

Flags Invocation::hardware_flags() {
  return {{"--backend", &options_.backend, "NAME",
           "auto, cpu, cuda or kokkos; auto takes a GPU where one is free and the work repays starting it"},
          {"--device", &device_, "LIST",
           "the GPUs that share the work, such as 1 or 0,2,3, or all (default: the first free one)"},
          {"--threads", &threads_, "N", "(default: every core)"},
          {"--simd", &options_.simd, "NAME", "force one of the SIMD targets that `tailbound devices` lists"},
          {"--seed", &seed_, "N", "(default 1)"}};
}

Flag Invocation::checkpoint_flag() {
  return {"--checkpoint", &options_.checkpoint, "FILE",
          "save there now and then; the same command goes on where it stopped"};
}

void Invocation::check_destinations(const std::string& rows, const std::string& plot) const {
  if (!plot.empty()) static_cast<void>(plot_format(plot));
  const std::array paths{rows, rows.empty() || is_stream(rows) ? "" : record_path(rows), plot, options_.checkpoint};
  for (const std::string& path : paths) {
    if (path.empty() || !leads()) continue;
    if (std::ranges::count(paths, path) > 1) refuse("{}: two flags would write to it", path);
    check_writable(path);
  }
}

void Invocation::settle_options() {
  options_.all_devices = lower(trim(device_)) == "all";
  options_.devices.clear();
  if (!device_.empty() && !options_.all_devices) {
    for (const double number : read_list("--device", device_, small_count(0)))
      options_.devices.push_back(static_cast<int>(number));
  }
  if (!threads_.empty()) options_.threads = static_cast<int>(read_quantity("--threads", threads_, small_count(1)));
  if (!seed_.empty()) options_.seed = read_seed(seed_);
  if (!options_.checkpoint.empty()) options_.stop = stop_on_signals();
  if (!launch_) return;
  options_.cluster = launch_;
  options_.local_rank = launch_->local_rank();
  options_.local_size = launch_->local_size();
  if (threads_.empty()) options_.threads = launch_->own_cores();
}

Report Invocation::run(const Command& command) {
  settle_options();
  Report report;
  {
    Progress progress;
    RunOptions options = options_;
    if (leads()) options.progress = [&](const std::string& task, double share) { progress.show(task, share); };
    report = command.run(options);
    wall_s_ = progress.elapsed_s();
  }
  // Nothing is written unless every process came this far.
  if (launch_) static_cast<void>(launch_->combine("", std::plus()));
  if (!leads()) return report;
  for (const OutputFile& file : report.files) write_atomically(file.path, file.bytes);
  say_warnings(report.warnings);
  for (const std::string& note : report.notes) say("note", note);
  return report;
}

void Invocation::save(const Report& report, const std::string& path, Format format) const {
  write_atomically(path, render(report.table, format));
  if (!is_stream(path)) write_atomically(record_path(path), output::run_record(report, arguments_, options_, wall_s_));
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw RunError(text_of("cannot write to standard output: {}", std::strerror(errno)));
  }
}

int guarded(Launch* launch, const std::function<int()>& body) {
  int status = 1;
  std::string message;
  // A file-size limit is then an error to report, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    status = body();
  } catch (const InputError& error) {
    message = error.what();
    status = 2;
  } catch (const std::bad_alloc&) {
    message = "ran out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  const Launch::Ending ending = launch != nullptr ? launch->conclude(status) : Launch::Ending{status, true};
  if (ending.speaks && !message.empty()) say("error", message);
  return ending.status;
}

}  // namespace tailbound::cli
