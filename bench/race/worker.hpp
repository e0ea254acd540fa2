// The process that holds one BLAS library, and checks and times it on request.
#pragma once

#include <string>

namespace weft::race {

enum class Verdict { right, wrong, unsupported };

struct Answer {
  Verdict verdict = Verdict::unsupported;
  double seconds = 0;  ///< for one call: the best of a few milliseconds of batches
  double fingerprint =
      0;  ///< a random combination of the result's entries, which all libraries must agree on
  double tolerance = 0;
};

/// Reads `Trial`s from `socket` and writes an `Answer` to each, until it closes. Returns the exit status.
int serve(const std::string& library, int socket);

}  // namespace weft::race
