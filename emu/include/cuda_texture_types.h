// An older home of the texture declarations.
#pragma once

#include <cuda_runtime.h>
