#include "tailbound/program.hpp"

int main(int argc, char** argv) { return tailbound::program_main(argc, argv); }
