// The libFuzzer target of the reader that TAILBOUND_READER names; see scripts/fuzz. A reader may refuse its input in
// one line. Anything else is a finding.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "support/base/memory.hpp"
#include "tailbound/errors.hpp"
#include "tests/readers/readers.hpp"

namespace {

tailbound::readers::Reader chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these

/// Without a reader's name, it lists them. With one, it writes samples into the corpus, which is the first argument.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const char* name = std::getenv("TAILBOUND_READER");
  for (const auto& reader : tailbound::readers::all_readers()) {
    if (name == nullptr) std::puts(reader.name.c_str());
    if (name != nullptr && reader.name == name) chosen = reader;
  }
  if (!chosen.read) std::exit(name == nullptr ? 0 : 2);
  for (unsigned seed = 0; *argc > 1 && seed < 30; ++seed) {
    tailbound::readers::Dice dice(seed);
    std::ofstream(std::string((*argv)[1]) + "/sample" + std::to_string(seed)) << chosen.write(dice).text;
  }
  // With little memory, a reader refuses a file that announces a huge network, which would only be slow here.
  tailbound::share_memory_among(static_cast<int>(tailbound::usable_memory() / 20e6));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    static_cast<void>(chosen.read(tailbound::readers::file_with({bytes, size})));
  } catch (const tailbound::InputError& error) {
    if (std::string_view(error.what()).find('\n') != std::string_view::npos) throw;
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
