#include <algorithm>

#include "support/base/mention_marks.hpp"
#include "support/base/strings.hpp"
#include "tailbound/errors.hpp"

namespace tailbound {
namespace {

/// "`rank_spread` 0.5" for "rank_spread=0.5".
std::string as_flag(std::string mentioned) {
  const auto equals = std::ranges::find(mentioned, '=');
  std::replace(mentioned.begin(), equals, '_', '-');
  if (equals != mentioned.end()) *equals = ' ';
  return "--" + mentioned;
}

}  // namespace

std::string Message::text(Naming naming) const {
  std::string written;
  std::size_t done = 0;
  for (;;) {
    const std::size_t start = marked_text_.find(mention_start, done);
    const std::size_t end = marked_text_.find(mention_end, start);
    if (end == std::string::npos) return written + marked_text_.substr(done);
    const std::string mentioned = marked_text_.substr(start + 1, end - start - 1);
    written += marked_text_.substr(done, start - done);
    written += naming == Naming::flags ? as_flag(mentioned) : mentioned;
    done = end + 1;
  }
}

std::string Message::parameter() const {
  const std::size_t start = marked_text_.find(mention_start);
  if (start == std::string::npos) return "";
  return marked_text_.substr(start + 1, marked_text_.find_first_of(std::string{'=', mention_end}, start) - start - 1);
}

Error::Error(const std::string& message) : std::runtime_error(printable(Message(message).text())), message_(message) {}

void Error::set_naming(Naming naming) {
  std::runtime_error::operator=(std::runtime_error(printable(message_.text(naming))));
}

}  // namespace tailbound
