// Operands for tests, in awkward layouts.
#pragma once

#include <cstring>
#include <random>
#include <vector>

#include "gemm/view.hpp"
#include "tests/support/guarded.hpp"

namespace weft::test {

struct Storing {
  bool row_major = false;
  Index padding = 0;  ///< after each column, or row
  Index spacing = 1;  ///< between neighbours within it
  bool conjugated = false;
};

/// Small whole numbers make every order of summation exact, so results can be compared for equality.
enum class Values { whole, real };

template <class T>
class TestMatrix {
 public:
  static constexpr Real<T> sentinel = -777;

  TestMatrix(Index rows, Index cols, const Storing& layout, Values values, std::mt19937& random)
      : view_(laid_out(rows, cols, layout)),
        memory_(rows * cols == 0 ? 0 : view_.at(rows - 1, cols - 1).offset + 1) {
    std::fill(memory_.items().begin(), memory_.items().end(), T{sentinel});
    view_.origin.base = memory_.items().data();
    const auto draw = [&] {
      return values == Values::whole ? static_cast<Real<T>>(random() % 9) - 4
                                     : std::uniform_real_distribution<Real<T>>(-1, 1)(random);
    };
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) {
        view_(i, j) = draw();
        if constexpr (is_complex<T>) view_(i, j).imag(draw());
      }
    }
  }

  const View<T>& view() const { return view_; }
  void fill(T value) const {
    for_each_entry(view_, [&](Index i, Index j) { view_(i, j) = value; });
  }

  /// The entries and the gaps between them.
  std::vector<T> storage() const { return {memory_.items().begin(), memory_.items().end()}; }

  bool same_bits(const TestMatrix& other) const {
    return std::memcmp(memory_.items().data(), other.memory_.items().data(), memory_.items().size_bytes()) ==
           0;
  }

 private:
  static View<T> laid_out(Index rows, Index cols, const Storing& layout) {
    const Index leading =
        std::max<Index>(layout.row_major ? cols : rows, 1) * layout.spacing + layout.padding;
    return layout.row_major ? View<T>{{}, rows, cols, leading, layout.spacing, layout.conjugated}
                            : View<T>{{}, rows, cols, layout.spacing, leading, layout.conjugated};
  }

  View<T> view_;
  Guarded<T> memory_;
};

/// Everything that decides a product, so that equal ones can be made.
struct Case {
  Shape shape;
  Storing a{}, b{}, c{};
  c64 alpha = 1;
  c64 beta = 0;
  Values values = Values::whole;
  unsigned seed = 1;
};

template <class T>
class Operands {
 public:
  explicit Operands(const Case& spec) : Operands(spec, std::mt19937(spec.seed)) {}

  Product<T> product() const { return {alpha, a.view(), b.view(), beta, c.view()}; }

  T alpha, beta;
  TestMatrix<T> a, b, c;

 private:
  Operands(const Case& spec, std::mt19937 random)
      : alpha(narrowed<T>(spec.alpha)),
        beta(narrowed<T>(spec.beta)),
        a(spec.shape.m, spec.shape.k, spec.a, spec.values, random),
        b(spec.shape.k, spec.shape.n, spec.b, spec.values, random),
        c(spec.shape.m, spec.shape.n, spec.c, spec.values, random) {}
};

}  // namespace weft::test
