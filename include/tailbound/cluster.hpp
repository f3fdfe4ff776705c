#pragma once

#include <functional>
#include <string>

#pragma GCC visibility push(default)
namespace tailbound {

/// The processes that share a request. Each makes the same calls with the same request, and gets the same rows.
/// `tailbound-mpi` supplies one over MPI.
class Cluster {
 public:
  using Merge = std::function<std::string(const std::string& lower_ranks, const std::string& higher_ranks)>;

  virtual ~Cluster() = default;
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// Merges every process's bytes, and returns the result on all of them. `merge` is associative.
  [[nodiscard]] virtual std::string combine(const std::string& own, const Merge& merge) = 0;
};

}  // namespace tailbound
#pragma GCC visibility pop
