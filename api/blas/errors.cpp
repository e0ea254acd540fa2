#include "api/blas/errors.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <locale>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/routine_names.hpp"
#include "api/weft/types.hpp"
#include "model/text.hpp"

namespace {

/// `symbol`, if `object` defines it itself.
void* defined_in(const std::string& object, const char* symbol) {
  void* const handle = dlopen(object.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* const address = dlsym(handle, symbol);
  dlclose(handle);
  Dl_info owner{};
  return address != nullptr && dladdr(address, &owner) != 0 && object == owner.dli_fname ? address : nullptr;
}

bool is_own(std::string_view routine) {
  const std::string name = weft::lower_case(routine);
  const std::size_t stem = name.starts_with("cblas_") ? 7 : 1;
  const auto blas_names =
      std::span(weft::routine_names).first(static_cast<std::size_t>(weft::Routine::potrf));
  const bool is_level_2 = name.substr(std::min(stem, name.size())) == "gemv" || name.ends_with("hemv") ||
                          name.ends_with("ssymv") || name.ends_with("dsymv");
  return is_level_2 || name.starts_with("weft_") || name.ends_with("gemmtr") ||
         name.find("gemm_batch") == stem ||
         (name.size() > stem && std::ranges::count(blas_names, name.substr(stem)) > 0);
}

/// Preloading puts weft's handlers before those of every other library, so weft passes each error on to the
/// handler that it displaced. That is a program's own, in a library that is no BLAS, as NumPy's is; or else,
/// for a routine that is not weft's, the next BLAS's.
template <class Handler>
Handler* displaced(const char* symbol, std::string_view routine) {
  std::vector<std::string> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(object->dlpi_name);
        return 0;
      },
      &objects);
  for (const std::string& object : objects) {
    const auto defines = [&](const char* name) { return defined_in(object, name) != nullptr; };
    if (defines(symbol) && !defines("dgemm_") && !defines("cblas_dgemm") && !defines("dgetrf_")) {
      return reinterpret_cast<Handler*>(defined_in(object, symbol));
    }
  }
  return is_own(routine) ? nullptr : reinterpret_cast<Handler*>(dlsym(RTLD_NEXT, symbol));
}

std::string formatted(const char* format, std::va_list arguments) {
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  return message.data();
}

}  // namespace

// Exported, and so called through the dynamic linker, which prefers the program's own.
#pragma GCC visibility push(default)
extern "C" {

/// Netlib's CBLAS sets this during row-major calls, and handlers written for it then renumber the position.
[[gnu::weak]] extern int RowMajorStrg;

void xerbla_(const char* routine, const int* position, std::size_t length) {
  // C callers pass no length, but end the name with a null.
  std::string_view name(routine, strnlen(routine, std::min<std::size_t>(length, 32)));
  name = name.substr(0, name.find(' '));
  if (auto* handler = displaced<decltype(xerbla_)>("xerbla_", name))
    return handler(routine, position, length);
  std::fprintf(stderr, " ** On entry to %.*s parameter number %d had an illegal value\n",
               static_cast<int>(name.size()), name.data(), *position);
}

void xerbla_64_(const char* routine, const std::int64_t* position, std::size_t length) {
  const auto narrow = static_cast<int>(*position);
  xerbla_(routine, &narrow, length);
}

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = formatted(format, arguments);
  va_end(arguments);
  if (auto* handler = displaced<decltype(cblas_xerbla)>("cblas_xerbla", routine))
    return handler(position, routine, "%s", message.c_str());
  if (position != 0) std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n", position, routine);
  std::fputs(message.c_str(), stderr);
}

void cblas_xerbla_64(std::int64_t position, const char* routine, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = formatted(format, arguments);
  va_end(arguments);
  cblas_xerbla(static_cast<int>(position), routine, "%s", message.c_str());
}
}
#pragma GCC visibility pop

namespace weft::blas {

void report_fortran(const char* routine, int position, bool wide) {
  std::string name = routine;
  name.resize(std::max<std::size_t>(name.size(), 6), ' ');
  std::ranges::transform(name, name.begin(), [](char letter) {
    return static_cast<char>(std::toupper(letter, std::locale::classic()));
  });
  const std::int64_t wide_position = position;
  wide ? xerbla_64_(name.c_str(), &wide_position, name.size())
       : xerbla_(name.c_str(), &position, name.size());
}

void report_c(const char* routine, int position, bool wide) {
  if (&RowMajorStrg != nullptr) RowMajorStrg = 0;
  wide ? cblas_xerbla_64(position, routine, "") : cblas_xerbla(position, routine, "");
}

}  // namespace weft::blas
