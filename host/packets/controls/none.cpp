#include "host/packets/congestion_control.hpp"

namespace tailbound::packets {

ControlKind none_control() { return {.name = "none"}; }

}  // namespace tailbound::packets
