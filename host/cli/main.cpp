#include "host/cli/program.hpp"

int main(int argc, char** argv) { return tailbound::cli::program_main({}, argc, argv); }
