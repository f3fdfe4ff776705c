#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "graphs/graph.hpp"
#include "support/base/warnings.hpp"
#include "tailbound/errors.hpp"
#include "tailbound/run.hpp"

/// The statement is refused in a message that has `text` in it.
#define EXPECT_REFUSED(statement, text)              \
  EXPECT_THAT([&] { static_cast<void>(statement); }, \
              testing::ThrowsMessage<tailbound::InputError>(testing::HasSubstr(text)))

namespace tailbound {

inline auto warns_of(const std::string& text) {
  EXPECT_NE(text, "") << "every warning contains the empty text";
  return testing::Contains(testing::HasSubstr(text));
}

[[nodiscard]] std::vector<std::string> texts_of(const Warnings& warnings);

/// A folder that lasts as long as this does.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;  // NOLINT(modernize-use-nodiscard)
  /// A missing file fails the test, so that it cannot compare equal to another.
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> files() const;

  struct Result {
    int status;
    std::string out, err;

    /// `out`. The test fails unless the command succeeded and printed a header and at least one row.
    [[nodiscard]] std::string rows() const;
  };
  /// Runs a shell command here, with the built programs on its path.
  [[nodiscard]] Result shell(const std::string& command) const;

 private:
  std::filesystem::path folder_;
};

/// A half-finished checkpoint whose saved tally has one pair of endpoints a hop too far apart. A run that goes on from
/// it prints `rows`, and one that starts afresh does not.
struct MarkedCheckpoint {
  std::string arguments;  ///< that go on from it
  std::string rows;
};

[[nodiscard]] MarkedCheckpoint write_marked_checkpoint(const Sandbox& box);

[[nodiscard]] graphs::Graph graph_of(const std::string& spec);

/// Seeded, with parallel links, capacities from 1 to `most_capacity`, and perhaps several components.
[[nodiscard]] graphs::Graph random_graph(unsigned seed, unsigned endpoints, unsigned switches, unsigned links,
                                         unsigned most_capacity = 1);

}  // namespace tailbound
