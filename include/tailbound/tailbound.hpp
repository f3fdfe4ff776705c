#pragma once

// The whole typed library. docs/guides/library.md introduces it.

#include "tailbound/bounds.hpp"
#include "tailbound/calibration.hpp"
#include "tailbound/collective_bounds.hpp"
#include "tailbound/collectives.hpp"
#include "tailbound/context.hpp"
#include "tailbound/forecast.hpp"
#include "tailbound/goodput.hpp"
#include "tailbound/hardware.hpp"
#include "tailbound/logs.hpp"
#include "tailbound/network.hpp"
#include "tailbound/noise.hpp"
#include "tailbound/packets.hpp"
#include "tailbound/pipeline.hpp"
#include "tailbound/plot.hpp"
#include "tailbound/replay.hpp"
#include "tailbound/rows.hpp"
#include "tailbound/speedup.hpp"
#include "tailbound/stragglers.hpp"
#include "tailbound/traffic.hpp"
#include "tailbound/training.hpp"
