// weft's C++ interface. It needs C++17. docs/library.md, docs/batches.md and docs/vectors.md have examples.
#pragma once

#include "batch.hpp"
#include "gemm.hpp"
#include "interleaved.hpp"
#include "level3.hpp"
#include "sparse.hpp"
#include "vector.hpp"
