#include "tests/ptx/opcode.hpp"

#include <algorithm>
#include <string>

#include "tests/ptx/fault.hpp"

namespace tailbound::ptx {
namespace {

bool names_a_type(std::string_view word) {
  return word == "pred" || (word.find_first_of("bsuf") == 0 && word.find_first_of("1368") == 1);
}

}  // namespace

Opcode::Opcode(std::string_view word) : text(word), name(word.substr(0, word.find('.'))) {
  for (std::size_t dot = name.size(); dot < word.size();) {
    const std::size_t end = std::min(word.find('.', dot + 1), word.size());
    const std::string_view part = word.substr(dot + 1, end - dot - 1);
    if (names_a_type(part) && type.empty()) {
      type = part;
    } else if (names_a_type(part) && name == "cvt" && source_type.empty()) {
      source_type = part;
    } else {
      modifiers.push_back(part);
    }
    dot = end;
  }
}

bool Opcode::take(std::string_view modifier) { return std::erase(modifiers, modifier) != 0; }

void decode(Opcode& opcode, Instruction& instruction) {
  Handler run = decode_move(opcode, instruction);
  if (run == nullptr) run = decode_access(opcode, instruction);
  if (run == nullptr) run = decode_collective(opcode, instruction);
  if (run == nullptr) run = decode_integer(opcode);
  if (run == nullptr) run = decode_float(opcode);
  if (run == nullptr || !opcode.modifiers.empty()) throw Fault("unknown instruction " + std::string(opcode.text));
  if (instruction.guarded && instruction.flow != Flow::next)
    throw Fault("unknown guard on " + std::string(opcode.text));
  instruction.run = run;
}

}  // namespace tailbound::ptx
