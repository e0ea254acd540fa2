#include "cli/operand_options.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "model/error.hpp"
#include "model/text.hpp"

namespace weft::cli {

Dtype parse_dtype(std::string_view text) {
  std::vector<std::string_view> names(all_dtypes.size());
  std::ranges::transform(all_dtypes, names.begin(), &Dtype::name);
  return all_dtypes[parse_choice(text, names, "--dtype")];
}

c64 parse_scalar(const std::string& text, std::string_view what, const Dtype& dtype) {
  const auto is_unit = [](std::string_view rest) { return rest == "i" || rest == "j"; };
  char* rest = nullptr;
  c64 value = std::strtod(text.c_str(), &rest);
  bool valid = rest != text.c_str();
  if (is_unit(rest)) {
    value = {0, value.real()};
  } else if (*rest == '+' || *rest == '-') {
    value.imag(std::strtod(rest, &rest));
    valid = valid && is_unit(rest);
  } else {
    valid = valid && *rest == '\0';
  }
  const double limit =
      dtype.real_bytes <= 4 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (!valid || !(std::abs(value.real()) <= limit && std::abs(value.imag()) <= limit)) {
    throw InputError("{} is '{}'; give a number that {} can hold, such as 0.5 or 1+2i", what, text,
                     dtype.name);
  }
  if (value.imag() != 0 && dtype.parts == 1) {
    throw InputError("{} is complex, but {} is real; add --dtype c32 or c64", what, dtype.name);
  }
  return value;
}

double usable_memory_bytes() {
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  double container = 0;
  std::ifstream("/sys/fs/cgroup/memory.max") >> container;
  return container > 0 ? std::min(physical, container) : physical;
}

std::uint64_t parse_seed(const std::string& text) {
  return text.empty() ? 1 : parse_integer(text, "--seed", 0, std::numeric_limits<Index>::max());
}

Dtype common_dtype(std::span<const std::pair<std::string, Dtype>> files, const std::string& asked) {
  Index real_bytes = 0;
  const std::string* complex_file = nullptr;
  for (const auto& [path, dtype] : files) {
    real_bytes = std::max(real_bytes, dtype.real_bytes);
    if (dtype.parts == 2) complex_file = &path;
  }
  if (asked.empty() && complex_file != nullptr && real_bytes > bytes_of<double>)
    throw InputError("{} is complex, and no complex type is as precise as binary128; add --dtype c64",
                     *complex_file);
  if (asked.empty()) return dtype_with(real_bytes, complex_file != nullptr ? 2 : 1);
  const Dtype dtype = parse_dtype(asked);
  if (complex_file != nullptr && dtype.parts == 1) {
    throw InputError("{} is complex, and --dtype {} would drop its imaginary parts; use c32 or c64",
                     *complex_file, dtype.name);
  }
  return dtype;
}

}  // namespace weft::cli
