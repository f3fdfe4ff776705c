// From the text of a kernel to its instructions. What an opcode means is left to the decoders of opcode.hpp.

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "tests/ptx/opcode.hpp"
#include "tests/ptx/program.hpp"
#include "tests/ptx/symbols.hpp"
#include "tests/ptx/tokens.hpp"

namespace tailbound::ptx {
namespace {

struct Variable {
  std::string_view name;
  std::size_t alignment = 0;
  /// None for an array of unknown size.
  std::optional<std::size_t> bytes;
};

/// As in `.align 8 .b8 name[72]` and `.u64 .ptr .align 1 name`.
Variable parse_variable(Tokens& tokens) {
  Variable variable;
  if (tokens.take(".align")) variable.alignment = tokens.number();
  Tokens width(tokens.next().substr(2));
  const std::size_t item_bytes = width.number() / 8;
  variable.alignment = std::max(variable.alignment, item_bytes);
  while (tokens.peek().starts_with('.') || tokens.at_number()) tokens.next();
  variable.name = tokens.next();
  if (!tokens.take("[")) {
    variable.bytes = item_bytes;
  } else if (!tokens.take("]")) {
    variable.bytes = item_bytes * tokens.number();
    tokens.expect("]");
  }
  return variable;
}

class Parser {
 public:
  Parser(std::string_view module, std::size_t start, Kernel& kernel)
      : tokens_(module.substr(start)), kernel_(kernel), symbols_(kernel) {
    parse_file_names(module);
    parse_module_variables(module.substr(0, start));
  }

  void parse() {
    parse_heading();
    while (symbols_.in_body()) parse_statement();
    append({.flow = Flow::exit});
    for (const auto& [pc, label] : branches_) {
      if (!labels_.contains(label)) throw Fault("unknown label " + std::string(label));
      kernel_.code[pc].target = labels_[label];
    }
  }

  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  void parse_file_names(std::string_view module) {
    constexpr std::string_view directive = "\t.file\t";
    for (auto at = module.find(directive); at != std::string_view::npos; at = module.find(directive, at + 1)) {
      Tokens line(module.substr(at + directive.size()));
      const std::uint64_t number = line.number();
      line.expect("\"");
      std::string_view path = line.rest_of_line();
      path = path.substr(0, path.find('"'));
      files_[number] = path.substr(path.rfind('/') + 1);
    }
  }

  /// They start a line; a kernel's own are indented.
  void parse_module_variables(std::string_view module) {
    for (const std::string_view start :
         {"\n.shared ", "\n.extern .shared ", "\n.weak .shared ", "\n.visible .shared "}) {
      for (auto at = module.find(start); at != std::string_view::npos; at = module.find(start, at + 1)) {
        Tokens line(module.substr(at + start.size()));
        const Variable variable = parse_variable(line);
        symbols_.declare_shared(variable.name, variable.bytes);
      }
    }
  }

  void parse_heading() {
    std::size_t end = 0;
    while (tokens_.take(".param")) {
      const Variable parameter = parse_variable(tokens_);
      const std::size_t offset = (end + parameter.alignment - 1) / parameter.alignment * parameter.alignment;
      kernel_.parameters.push_back({offset, parameter.bytes.value_or(0)});
      symbols_.define(parameter.name, offset);
      end = offset + kernel_.parameters.back().bytes;
      tokens_.take(",");
    }
    tokens_.expect(")");
    while (tokens_.peek() == ".maxntid" || tokens_.peek() == ".minnctapersm" || tokens_.peek() == ".maxnreg") {
      if (tokens_.take(".maxntid")) kernel_.most_threads = tokens_.number();
      tokens_.rest_of_line();
    }
    tokens_.expect("{");
    symbols_.open_scope();
  }

  void parse_statement() {
    const std::string_view word = tokens_.next();
    if (word == "{") {
      symbols_.open_scope();
    } else if (word == "}") {
      symbols_.close_scope();
    } else if (word == ".loc") {
      parse_location();
    } else if (word == ".pragma") {
      tokens_.rest_of_line();
    } else if (word == ".reg" || word.starts_with(".reg.")) {
      if (word == ".reg") tokens_.next();
      parse_registers();
    } else if (word == ".shared") {
      const Variable variable = parse_variable(tokens_);
      symbols_.declare_shared(variable.name, variable.bytes);
      tokens_.expect(";");
    } else if (word.starts_with('.')) {
      throw Fault("unknown directive " + std::string(word) + std::string(tokens_.rest_of_line()));
    } else if (tokens_.take(":")) {
      if (!labels_.emplace(word, kernel_.code.size()).second) throw Fault("repeated label " + std::string(word));
      symbols_.start_basic_block();
    } else if (word != ";") {
      parse_instruction(word);
    }
  }

  /// The caller is named too, since the line itself is often in one of CUDA's headers.
  void parse_location() {
    const auto place = [&](Tokens& tokens) {
      const std::string file(files_[tokens.number()]);
      return file + ':' + std::string(tokens.next());
    };
    source_ = place(tokens_);
    const std::string_view rest = tokens_.rest_of_line();
    if (const auto at = rest.find("inlined_at"); at != std::string_view::npos) {
      Tokens caller(rest.substr(at));
      caller.next();
      source_ += " (inlined at " + place(caller) + ')';
    }
  }

  void parse_registers() {
    do {
      const std::string_view name = tokens_.next();
      if (tokens_.take("<")) {
        tokens_.number();
        tokens_.expect(">");
        symbols_.declare_numbered_registers(name);
      } else {
        symbols_.declare_register(name);
      }
    } while (tokens_.take(","));
    tokens_.expect(";");
  }

  void parse_instruction(std::string_view word) {
    Instruction instruction;
    if (word == "@") {
      instruction.guarded = true;
      instruction.guard_negated = tokens_.take("!");
      instruction.guard = symbols_.use(tokens_.next(), false);
      word = tokens_.next();
    }
    if (word == "bra" || word == "bra.uni") {
      instruction.flow = Flow::branch;
      branches_[kernel_.code.size()] = tokens_.next();
    } else if (word == "ret" || word == "exit") {
      instruction.flow = Flow::exit;
    } else {
      Opcode opcode(word);
      if (opcode.name == "call") throw Fault("unknown instruction " + std::string(word));
      opcode.unpacks = tokens_.peek() == "{";
      parse_operands(instruction, opcode.name != "bar" && opcode.name != "barrier" && !instruction.guarded);
      decode(opcode, instruction);
    }
    tokens_.expect(";");
    append(std::move(instruction));
  }

  void parse_operands(Instruction& instruction, bool overwrites_first) {
    const auto row = [&] {
      return tokens_.at_number() ? symbols_.constant(tokens_.number()) : symbols_.use(tokens_.next(), false);
    };
    // The result is looked up last, since the instruction may read the same register.
    std::string_view result;
    if (overwrites_first && !tokens_.at_number() && tokens_.peek().find_first_of("{[;") != 0) {
      result = tokens_.next();
      instruction.rows.push_back(0);
    }
    while (tokens_.peek() != ";") {
      if (tokens_.take("[")) {
        instruction.rows.push_back(row());
        if (tokens_.take("+")) instruction.offset = tokens_.number();
        tokens_.expect("]");
      } else if (tokens_.peek().find_first_of("{},|") == 0) {
        tokens_.next();
      } else {
        instruction.rows.push_back(row());
      }
    }
    if (!result.empty()) instruction.rows[0] = symbols_.use(result, true);
  }

  void append(Instruction instruction) {
    instruction.pc = kernel_.code.size();
    kernel_.code.push_back(std::move(instruction));
    kernel_.sources.push_back(source_);
  }

  Tokens tokens_;
  Kernel& kernel_;
  Symbols symbols_;
  std::map<std::uint64_t, std::string_view> files_;
  std::map<std::string_view, std::uint32_t> labels_;
  std::map<std::size_t, std::string_view> branches_;
  std::string source_ = "its start";
};

}  // namespace

Module::Module(std::string text) : text_(std::move(text)) {}

const Kernel& Module::kernel(const std::string& mangled_name) {
  if (const auto found = kernels_.find(mangled_name); found != kernels_.end()) return found->second;
  const std::string heading = ".entry " + mangled_name + '(';
  const std::size_t at = text_.find(heading);
  if (at == std::string::npos) throw Fault("the PTX has no kernel " + mangled_name);
  Kernel kernel{.name = plain_name(mangled_name)};
  Parser parser(text_, at + heading.size(), kernel);
  try {
    parser.parse();
  } catch (const Fault& fault) {
    throw Fault(fault.what() + (" in kernel " + kernel.name) + " at " + parser.source());
  }
  return kernels_[mangled_name] = std::move(kernel);
}

std::string plain_name(const std::string& mangled_name) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled_name.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled && mangled_name.starts_with("_Z") ? demangled.get() : mangled_name;
  constexpr std::string_view anonymous = "(anonymous namespace)";
  for (auto at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous))
    name.erase(at, anonymous.size());
  name = name.substr(0, name.find_first_of("<("));
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace tailbound::ptx
