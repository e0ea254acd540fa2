// weft's C++ interface. It needs C++17. docs/library.md and docs/batches.md have examples.
#pragma once

#include "batch.hpp"
#include "gemm.hpp"
#include "interleaved.hpp"
#include "level3.hpp"
