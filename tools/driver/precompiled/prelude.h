// Compiled once for each set of flags, and loaded in place of the prelude.
#include <warpsan/prelude.h>
