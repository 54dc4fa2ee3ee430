# Cython needs a source file for each module; build_config/targets.py has the flags.
include "kernels.pxi"
