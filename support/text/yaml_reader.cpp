#include <yaml.h>

#include "support/text/tree_builder.hpp"

namespace tailbound {
inline namespace support {

std::vector<Tree> read_yaml(const TextFile& file) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parser_ender(&parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(file.text.data()), file.text.size());

  enum class Next { item, key, value };
  std::vector<Next> expected{Next::item};  // in each open list or mapping
  TreeBuilder builder(file);
  for (yaml_event_t event;;) {
    if (yaml_parser_parse(&parser, &event) == 0) {
      file.fault(parser.problem_mark.line + 1, "this is not valid YAML: {}",
                 parser.problem != nullptr ? parser.problem : "it is too large");
    }
    const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> event_ender(&event, yaml_event_delete);
    const std::size_t line = event.start_mark.line + 1;
    if (event.type == YAML_STREAM_END_EVENT) return builder.finish();
    if (event.type == YAML_ALIAS_EVENT) file.fault(line, "YAML's aliases are not read; write the value out");
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) {
      builder.close();
      expected.pop_back();
    }
    const bool opens = event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
    if (!opens && event.type != YAML_SCALAR_EVENT) continue;

    const bool is_key = expected.back() == Next::key;
    if (expected.back() != Next::item) expected.back() = is_key ? Next::value : Next::key;
    if (opens) {
      if (is_key) file.fault(line, "a key must be a plain name");
      builder.open(line);
      expected.push_back(event.type == YAML_MAPPING_START_EVENT ? Next::key : Next::item);
      continue;
    }
    const std::string_view text(reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length);
    is_key ? builder.key(text) : builder.value(text, line);
  }
}

}  // namespace support
}  // namespace tailbound
