#include "support/runtime/subprocess.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "support/text/file_bytes.hpp"

namespace tailbound {
inline namespace support {

std::optional<ProgramResult> run_program(std::vector<std::string> arguments, std::string_view input) {
  // Nameless files, unlike pipes, cannot fill up and block.
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const std::array streams{File(std::tmpfile(), std::fclose), File(std::tmpfile(), std::fclose),
                           File(std::tmpfile(), std::fclose)};
  if (!streams[0] || !streams[1] || !streams[2] ||
      std::fwrite(input.data(), 1, input.size(), streams[0].get()) != input.size()) {
    return ProgramResult{false, "", "no temporary file could be written"};
  }
  std::rewind(streams[0].get());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  for (const File& stream : streams) lseek(fileno(stream.get()), 0, SEEK_SET);
  return ProgramResult{status == 0, read_all(arguments[0], fileno(streams[1].get())),
                       read_all(arguments[0], fileno(streams[2].get()))};
}

}  // namespace support
}  // namespace tailbound
