#include "cli/matrix_file.hpp"

#include <filesystem>

#include "cli/market.hpp"
#include "cli/npy.hpp"
#include "cli/numbers.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

class DenseMarketFile final : public MatrixFile {
 public:
  explicit DenseMarketFile(const std::string& path) : MatrixFile(path), market_(read_market(path)) {
    rows_ = market_.rows;
    cols_ = market_.cols;
  }

  Dtype dtype() const override { return market_.dtype(); }

  void read_into(const Matrix& matrix) override {
    visit_any(matrix.dtype(), [&]<class T>(T) {
      const Share<T> share = matrix.share<T>();
      share.for_each([](Index /*row*/, Index /*col*/, T& entry) { entry = T(0.0F); });
      market_.for_each([&](Index row, Index col, c64 value) {
        share.block({row, 1}, {col, 1}).for_each([&](Index /*row*/, Index /*col*/, T& entry) {
          const bool was_finite = is_finite(entry) && is_finite(value);
          entry = T(entry + narrowed<Accumulator<T>>(value));
          if (was_finite && !is_finite(entry)) refuse_large_entry(matrix.dtype());
        });
      });
    });
    market_ = {};
  }

 private:
  Market market_;
};

}  // namespace

bool is_numpy(const std::string& path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".npy") || name.ends_with(".npz")) return true;
  std::error_code absent;
  std::string start(npy_magic.size(), '\0');
  if (std::filesystem::is_regular_file(path, absent))
    std::ifstream(path).read(start.data(), std::ssize(start));
  return start == npy_magic;
}

std::unique_ptr<MatrixFile> MatrixFile::open(const std::string& path, const Expected& expected) {
  if (is_numpy(path)) return std::make_unique<NpyFile>(path, expected);
  return std::make_unique<DenseMarketFile>(path);
}

void MatrixFile::refuse_large_entry(const Dtype& dtype) const {
  throw InputError("{}: an entry is too large for {}; leave --dtype out", path_, dtype.name);
}

}  // namespace weft::cli
