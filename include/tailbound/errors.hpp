#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#pragma GCC visibility push(default)
namespace tailbound {

/// How a message writes the parameters that it mentions.
enum class Naming {
  identifiers,  ///< rank_spread=0.5, as C++ and Python have them
  flags,        ///< --rank-spread 0.5, as the command line has them
};

/// One line for a user. It knows which parameters it mentions, so that each front end can name them in its own way.
class Message {
 public:
  Message() = default;
  explicit Message(std::string marked_text) : marked_text_(std::move(marked_text)) {}

  [[nodiscard]] std::string text(Naming naming = Naming::identifiers) const;
  /// The first parameter that it mentions, or an empty string. A parameter has the name of its flag, with underscores:
  /// "mean" for the field `mean_s`.
  [[nodiscard]] std::string parameter() const;
  /// To make another message that holds this one.
  [[nodiscard]] const std::string& marked() const { return marked_text_; }

 private:
  std::string marked_text_;
};

/// A reason to doubt a result, or something that was dropped or assumed.
struct Warning {
  std::string code{};  ///< such as "infinite-variance"; it stays the same when the wording changes
  Message message{};
};

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);

  [[nodiscard]] const Message& message() const { return message_; }
  /// The parameter at fault, or an empty string if there is no single one.
  [[nodiscard]] std::string parameter() const { return parameter_; }
  /// Names that parameter, unless the message already does.
  void blame(const std::string& parameter) {
    if (parameter_.empty()) parameter_ = parameter;
  }
  /// Changes how `what()` writes parameters.
  void set_naming(Naming naming);

 private:
  Message message_;
  std::string parameter_ = message_.parameter();
};

/// The input is at fault. The message is one line that names the value; the command line exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Sound input failed while it ran (a full disk, a GPU fault); the command line exits with status 1.
class RunError : public Error {
 public:
  using Error::Error;
};

/// The run was asked to stop, by `Context::cancel` or `RunOptions::stop`.
class Cancelled : public RunError {
 public:
  using RunError::RunError;
};

}  // namespace tailbound
#pragma GCC visibility pop
