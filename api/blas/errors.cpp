#include "api/blas/errors.hpp"

#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

// Exported, and so called through the dynamic linker, which prefers the program's own.
#pragma GCC visibility push(default)
extern "C" {

/// Netlib's CBLAS sets this during row-major calls, and handlers written for it then renumber the position.
[[gnu::weak]] extern int RowMajorStrg;

void xerbla_(const char* routine, const int* position, std::size_t length) {
  // C callers pass no length, but end the name with a null.
  std::string_view name(routine, strnlen(routine, std::min<std::size_t>(length, 32)));
  name = name.substr(0, name.find(' '));
  std::fprintf(stderr, " ** On entry to %.*s parameter number %d had an illegal value\n",
               static_cast<int>(name.size()), name.data(), *position);
}

void xerbla_64_(const char* routine, const std::int64_t* position, std::size_t length) {
  const auto narrow = static_cast<int>(*position);
  xerbla_(routine, &narrow, length);
}

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  if (position != 0) std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n", position, routine);
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
}

void cblas_xerbla_64(std::int64_t position, const char* routine, const char* format, ...) {
  std::array<char, 256> message{};
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  cblas_xerbla(static_cast<int>(position), routine, "%s", message.data());
}
}
#pragma GCC visibility pop

namespace weft::blas {

void report_fortran(const char* routine, int position, bool wide) {
  const std::int64_t wide_position = position;
  wide ? xerbla_64_(routine, &wide_position, std::strlen(routine))
       : xerbla_(routine, &position, std::strlen(routine));
}

void report_c(const char* routine, int position, bool wide) {
  if (&RowMajorStrg != nullptr) RowMajorStrg = 0;
  wide ? cblas_xerbla_64(position, routine, "") : cblas_xerbla(position, routine, "");
}

}  // namespace weft::blas
