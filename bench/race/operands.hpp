// One operand of all of a trial's problems: column-major, one after another, in ordinary heap memory.
#pragma once

#include <vector>

#include "bench/race/trial.hpp"
#include "cli/random.hpp"
#include "gemm/view.hpp"

namespace weft::race {

template <class T>
class Operands {
 public:
  /// `stored(problem)` gives its rows and columns. Each `stream` has other random entries.
  template <class Stored>
  Operands(const Trial& trial, std::uint64_t stream, bool interleaved, Stored stored)
      : key_(cli::random_bits(trial.seed, stream)) {
    const Index width = interleaved ? interleave_width<T> : 1;
    Index used = 0;
    for (int index = 0; index < trial.count; ++index) {
      const auto [rows, cols] = stored(trial.kind == Kind::groups ? trial.problem(index) : trial);
      const Index step = leading.emplace_back(rows + trial.padding);
      if (index % width == 0) used += step * cols * width;
      views.push_back(
          {{nullptr, used - step * cols * width + index % width}, rows, cols, width, step * width});
    }
    storage_.resize(static_cast<std::size_t>(used + 128));
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(storage_.data()));
    for (View<T>& view : views) {
      view.origin.base =
          storage_.data() + (round_up(address, 64) + trial.misalignment - address) / bytes_of<T>;
      starts.push_back(view.origin.get());
    }
    Index drawn = 0;
    for_each([&](Index /*row*/, Index /*col*/, T& entry) {
      entry = narrowed<T>({cli::random_unit<float>(key_, drawn), cli::random_unit<float>(~key_, drawn)});
      ++drawn;
    });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const View<T>& view : views)
      for_each_entry(view, [&](Index i, Index j) { visit(i, j, view(i, j)); });
  }

  void save() { saved_ = storage_; }
  void restore() const { std::ranges::copy(saved_, const_cast<T*>(storage_.data())); }

  std::vector<View<T>> views;
  std::vector<T*> starts;
  std::vector<int> leading;

 private:
  std::uint64_t key_;
  std::vector<T> storage_;
  std::vector<T> saved_;
};

}  // namespace weft::race
