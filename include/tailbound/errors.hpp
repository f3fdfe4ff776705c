#pragma once

#include <stdexcept>

namespace tailbound {

/// The request is at fault. The message is one line that names the value; the command line exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A sound request failed while it ran (a full disk, a GPU fault); the command line exits with status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tailbound
