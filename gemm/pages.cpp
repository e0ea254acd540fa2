#include "gemm/pages.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <new>

namespace weft {
namespace {

constexpr Index page_bytes = 4096;
constexpr Index huge_page_bytes = Index{2} << 20;
constexpr Index slack_bytes = 512;  // BLIS's micro-kernels load a step past the end of a packed block

// A pthread key frees the scratch, not a thread_local's destructor: that would run before the program's
// atexit handlers, which may still multiply.
pthread_key_t scratch_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, [](void* pages) { delete static_cast<Pages*>(pages); }) != 0) {
      throw std::bad_alloc();
    }
    return created;
  }();
  return key;
}

}  // namespace

Pages::Pages(Index bytes) {
  const bool huge = bytes >= least_huge_bytes;
  const Index unit = huge ? huge_page_bytes : page_bytes;
  const auto allocated = static_cast<std::size_t>(round_up(bytes + slack_bytes, unit));
  memory_.reset(static_cast<std::byte*>(std::aligned_alloc(static_cast<std::size_t>(unit), allocated)));
  if (!memory_) throw std::bad_alloc();
  if (huge) madvise(memory_.get(), allocated, MADV_HUGEPAGE);
  size_ = allocated - slack_bytes;
}

std::span<std::byte> thread_scratch(Index bytes) {
  if (bytes == 0) return {};
  const pthread_key_t key = scratch_key();
  auto* kept = static_cast<Pages*>(pthread_getspecific(key));
  if (kept == nullptr) {
    auto created = std::make_unique<Pages>();
    if (pthread_setspecific(key, created.get()) != 0) throw std::bad_alloc();
    kept = created.release();
  }
  if (std::ssize(kept->bytes()) < bytes) *kept = Pages(bytes);
  return kept->bytes().first(static_cast<std::size_t>(bytes));
}

}  // namespace weft
