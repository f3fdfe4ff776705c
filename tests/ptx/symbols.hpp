#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tests/ptx/fault.hpp"
#include "tests/ptx/program.hpp"

namespace tailbound::ptx {

/// Gives each name and constant of one kernel a row of the register file.
class Symbols {
 public:
  explicit Symbols(Kernel& kernel) : kernel_(kernel), scopes_(1) {
    for (std::uint32_t row = 0; row < special_registers.size(); ++row)
      scopes_.back().rows[special_registers[row]] = row;
    for (const char* name : {"%tid.y", "%tid.z", "%ctaid.y", "%ctaid.z"}) define(name, 0);
    for (const char* name : {"%ntid.y", "%ntid.z", "%nctaid.y", "%nctaid.z"}) define(name, 1);
    define("WARP_SZ", warp_size);
    declare_register("_");
  }

  void open_scope() { scopes_.emplace_front(); }
  void close_scope() { scopes_.pop_front(); }
  [[nodiscard]] bool in_body() const { return scopes_.size() > 1; }

  void define(std::string_view name, std::uint64_t value) { scopes_.front().rows[name] = constant(value); }
  void declare_register(std::string_view name) { scopes_.front().rows[name] = new_register(); }
  /// As in `%r<12>`.
  void declare_numbered_registers(std::string_view prefix) { scopes_.front().prefixes.insert(prefix); }
  /// It takes up room only if the kernel uses it. Dynamic shared memory has no size.
  void declare_shared(std::string_view name, std::optional<std::size_t> bytes) {
    if (bytes) {
      unused_shared_[name] = *bytes;
    } else {
      define(name, 0);
    }
  }

  [[nodiscard]] std::uint32_t constant(std::uint64_t value) {
    const auto [found, is_new] = constants_.try_emplace(value, kernel_.rows);
    if (is_new) kernel_.presets.push_back({kernel_.rows++, value});
    return found->second;
  }

  /// Filling every register with garbage would cost more than running most warps. One that is written first, and then
  /// read only in the same basic block, needs none.
  [[nodiscard]] std::uint32_t use(std::string_view name, bool overwrites) {
    const std::uint32_t row = find(name);
    if (const auto unfilled = written_in_.find(row); unfilled != written_in_.end()) {
      if (overwrites) {
        unfilled->second = basic_block_;
      } else if (unfilled->second != basic_block_) {
        kernel_.presets.push_back({row, garbage});
        written_in_.erase(unfilled);
      }
    }
    return row;
  }

  void start_basic_block() { ++basic_block_; }

 private:
  struct Scope {
    std::map<std::string_view, std::uint32_t> rows;
    std::set<std::string_view> prefixes;
  };

  std::uint32_t new_register() {
    written_in_[kernel_.rows] = -1;
    return kernel_.rows++;
  }

  std::uint32_t find(std::string_view name) {
    const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (Scope& scope : scopes_) {
      if (const auto found = scope.rows.find(name); found != scope.rows.end()) return found->second;
      if (scope.prefixes.contains(prefix)) return scope.rows[name] = new_register();
    }
    const auto shared = unused_shared_.extract(name);
    if (!shared) throw Fault("unknown operand " + std::string(name));
    kernel_.shared_bytes.push_back(shared.mapped());
    return scopes_.back().rows[name] = constant(kernel_.shared_bytes.size() << shared_offset_bits);
  }

  Kernel& kernel_;
  /// The innermost comes first.
  std::deque<Scope> scopes_;
  std::map<std::uint64_t, std::uint32_t> constants_;
  std::map<std::string_view, std::size_t> unused_shared_;
  /// For each register that needs no garbage so far, the basic block that last wrote it.
  std::map<std::uint32_t, int> written_in_;
  int basic_block_ = 0;
};

}  // namespace tailbound::ptx
