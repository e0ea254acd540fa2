// Memory that ends at an unreadable page, and that a forked child shares with its parent.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <span>
#include <stdexcept>

#include "model/dtype.hpp"

namespace weft::test {

template <class T>
class Guarded {
 public:
  explicit Guarded(Index count) {
    const Index page = sysconf(_SC_PAGESIZE);
    const Index readable = round_up(count * bytes_of<T>, page);
    const auto size = static_cast<std::size_t>(readable + 2 * page);
    void* const pages = mmap(nullptr, size, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    mapping_.reset(static_cast<char*>(pages), [size](char* start) { munmap(start, size); });
    mprotect(mapping_.get() + page, static_cast<std::size_t>(readable), PROT_READ | PROT_WRITE);
    items_ = {reinterpret_cast<T*>(mapping_.get() + page + readable) - count,
              static_cast<std::size_t>(count)};
  }

  std::span<T> items() const { return items_; }

 private:
  std::shared_ptr<char> mapping_;
  std::span<T> items_;
};

}  // namespace weft::test
