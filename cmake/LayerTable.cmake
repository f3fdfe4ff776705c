# Each layer is a folder, and may include itself, the public headers, and the layers listed for it.

set(support "support/base support/text support/numerics support/runtime")
set(models "host/noise host/logs host/stragglers host/pipelines host/collectives host/traffic host/packets\
 host/replay host/training host/forecast host/selfcheck")
set(layer_table
    "include/tailbound:"
    "support/base:"
    "support/text: support/base"
    "support/numerics: support/base"
    "support/runtime: support/base support/text"
    "kernels: ${support}"
    "graphs: ${support} kernels"
    "host/noise: ${support} kernels"
    "host/logs: ${support} kernels host/noise"
    "host/stragglers: ${support} kernels host/noise host/logs"
    "host/pipelines: ${support} kernels host/noise host/stragglers"
    "host/collectives: ${support} kernels"
    "host/traffic: ${support} kernels graphs host/collectives"
    "host/packets: ${support} kernels graphs host/traffic"
    "host/replay: ${support} kernels graphs host/noise host/stragglers host/collectives host/traffic host/packets"
    "host/training: ${support} kernels host/collectives"
    "host/forecast: ${support} kernels host/collectives host/pipelines"
    "host/selfcheck: ${support} kernels"
    "host/output: ${support} kernels"
    "host/commands: ${support} kernels graphs ${models} host/output"
    "host/cli: ${support} host/output host/commands"
    "host/mpi: support/numerics"
    "experiments:"
    "python:")

# Only these know of flags and of rows. The others take typed models and give typed results.
set(front_layers include/tailbound host/output host/commands host/cli host/mpi experiments python)
set(front_headers barrier commands costs diagnose experiment flows machine plot program rows run table tailbound topology)
