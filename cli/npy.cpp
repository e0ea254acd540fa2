#include "cli/npy.hpp"

#include <array>
#include <bit>
#include <filesystem>
#include <optional>
#include <regex>
#include <vector>

#include "cli/numbers.hpp"
#include "cli/output_file.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr Index max_header_bytes = 10000;  // NumPy's own default limit
constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';

/// Calls `visitor` with a zero of the C++ type for NumPy's `code`. False if there is none.
template <class Visitor>
bool visit_stored(std::string_view code, Visitor&& visitor) {
  const auto as = [&](std::string_view name, auto zero) {
    if (code == name) visitor(zero);
    return code == name;
  };
  return as("f2", f16{}) || as("V16", f128{}) || as("f4", float{}) || as("f8", double{}) || as("c8", c32{}) ||
         as("c16", c64{}) || as("i1", std::int8_t{}) || as("i2", std::int16_t{}) ||
         as("i4", std::int32_t{}) || as("i8", std::int64_t{}) || as("u1", std::uint8_t{}) ||
         as("u2", std::uint16_t{}) || as("u4", std::uint32_t{}) || as("u8", std::uint64_t{}) ||
         as("b1", std::uint8_t{});
}

/// Calls `visit(block)` for blocks of about 64 Ki entries that cover the whole matrix row by row.
template <class T, class Visit>
void for_each_chunk(const Share<T>& share, Visit&& visit) {
  constexpr Index chunk = Index{1} << 16;
  const Index rows = share.rows.extent;
  const Index cols = share.cols.extent;
  if (cols == 0) return;
  const Index height = std::max<Index>(chunk / cols, 1);
  for (Index i = 0; i < rows; i += height) {
    for (Index j = 0; j < cols; j += chunk)
      visit(share.block(trip_at(i, height, rows), trip_at(j, chunk, cols)));
  }
}

template <class T>
using Written = std::conditional_t<std::is_same_v<T, bf16>, float, T>;

/// False if an entry is too large for T.
template <class Stored, class T>
bool read_rows(std::istream& file, bool swapped, const Share<T>& share) {
  std::vector<Stored> stored;
  bool in_range = true;
  for_each_chunk(share, [&](const Share<T>& block) {
    stored.resize(static_cast<std::size_t>(block.rows.extent * block.cols.extent));
    auto* const bytes = reinterpret_cast<char*>(stored.data());
    const Index size = std::ssize(stored) * bytes_of<Stored>;
    file.read(bytes, size);
    constexpr Index word = bytes_of<Real<Stored>>;
    for (Index at = 0; swapped && at < size; at += word) std::reverse(bytes + at, bytes + at + word);
    block.for_each([&](Index i, Index j, T& entry) {
      const Stored value = stored[static_cast<std::size_t>(i * block.cols.extent + j)];
      if constexpr (std::is_same_v<Stored, T>) {
        entry = value;
      } else if constexpr (!is_complex<Stored>) {
        entry = static_cast<Real<T>>(static_cast<Accumulator<Real<T>>>(value));
      } else if constexpr (is_complex<T>) {
        entry = static_cast<T>(value);
      }
      if constexpr (!std::is_same_v<Stored, T>)
        in_range = in_range && (is_finite(entry) || !is_finite(value));
    });
  });
  return in_range;
}

}  // namespace

NpyFile::NpyFile(const std::string& path, const Expected& expected) : MatrixFile(path) {
  std::error_code error;
  const auto size = static_cast<double>(std::filesystem::file_size(path, error));
  if (!error) file_.open(path, std::ios::binary);
  if (!file_.is_open()) {
    throw InputError("{}: cannot read it ({}); name a .npy file", path,
                     error ? error.message() : std::generic_category().message(errno));
  }
  parse_header(read_header(), expected);
  const double needed = real(count_.value_or(1)) * real(rows_) * real(cols_) * std::stod(type_.substr(1));
  const double present = size - static_cast<double>(file_.tellg());
  if (present < needed) {
    throw InputError(
        "{}: truncated: {}x{} entries take {:.0f} bytes, but {:.0f} follow the header; save or copy it again",
        path, rows_, cols_, needed, present);
  }
}

std::string NpyFile::read_header() {
  const auto take = [&](Index count) {
    std::string bytes(static_cast<std::size_t>(count), '\0');
    if (!file_.read(bytes.data(), count)) {
      throw InputError("{}: truncated within its header; save or copy it again", path_);
    }
    return bytes;
  };
  const std::string start = take(std::ssize(npy_magic));
  if (start != npy_magic) {
    throw InputError("{}: {}; write one matrix with numpy.save", path_,
                     start.starts_with("PK") ? "a .npz archive, not a .npy file" : "not a .npy file");
  }
  const int version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) {
    throw InputError("{}: .npy format version {} is unknown; write it with numpy.save", path_, version);
  }
  Index length = 0;
  for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte) {
    length |= Index{static_cast<unsigned char>(take(1)[0])} << (8 * byte);
  }
  if (length > max_header_bytes) {
    throw InputError("{}: its header claims {} bytes, past the limit of {}; write it with numpy.save", path_,
                     length, max_header_bytes);
  }
  return take(length);
}

void NpyFile::parse_header(const std::string& header, const Expected& expected) {
  const std::optional<Index> batch = expected.batch;
  const auto field = [&](std::string_view key, std::string_view value_pattern) {
    std::smatch match;
    if (!std::regex_search(header, match,
                           std::regex(fmt::format(R"(['"]{}['"]\s*:\s*{})", key, value_pattern)))) {
      throw InputError("{}: its header has no plain '{}'; write a matrix of numbers with numpy.save", path_,
                       key);
    }
    return match.str(1);
  };
  const std::string descr = field("descr", R"(['"]([<>|=][^'"]*)['"])");
  type_ = descr.substr(1);
  swapped_ = (descr[0] == '<' || descr[0] == '>') && descr[0] != host_order;
  if (!visit_stored(type_, [](auto) {})) {
    throw InputError("{}: entries of type '{}' cannot be multiplied; convert them with .astype('float32')",
                     path_, descr);
  }
  row_major_ = field("fortran_order", "(True|False)") == "False";
  auto sides = split(field("shape", R"(\(([^)]*)\))"), ',');
  if (sides.back().empty()) sides.pop_back();
  if (sides.size() == 3 && batch) {
    count_ = parse_integer(sides[0], path_ + ": its number of matrices", 0);
    if (count_ != batch)
      throw InputError("{}: it has {} matrices, but --batch is {}; make them equal", path_, *count_, *batch);
    if (!row_major_)
      throw InputError("{}: a batch must be in C order; use numpy.ascontiguousarray before saving", path_);
    sides.erase(sides.begin());
  }
  if (sides.size() == 1 && expected.vector) sides.emplace_back("1");
  if (sides.size() != 2) {
    throw InputError("{}: it has {} dimension(s), and a matrix has 2; use .reshape before saving{}", path_,
                     sides.size(), sides.size() == 3 ? ", or add --batch " + sides[0] : "");
  }
  rows_ = parse_integer(sides[0], path_ + ": its row count", 0);
  cols_ = parse_integer(sides[1], path_ + ": its column count", 0);
}

Dtype NpyFile::dtype() const {
  if (type_ == "f2") return dtype_of<f16>;
  if (type_ == "V16") return dtype_of<f128>;
  if (type_ == "f4") return dtype_of<float>;
  if (type_ == "c8") return dtype_of<c32>;
  return type_ == "c16" ? dtype_of<c64> : dtype_of<double>;
}

void NpyFile::read_into(const Matrix& matrix) {
  visit_any(matrix.dtype(), [&]<class T>(T) {
    visit_stored(type_, [&]<class Stored>(Stored) {
      for (Index problem = 0; problem < count_.value_or(1); ++problem) {
        const Share<T> share = matrix.share<T>(problem);
        if (!read_rows<Stored>(file_, swapped_, row_major_ ? share : share.transposed()))
          refuse_large_entry(matrix.dtype());
      }
    });
  });
  if (!file_) throw InputError("{}: reading stopped short; save or copy it again", path_);
}

void write_npy(const std::string& path, const Matrix& matrix, const Job& job, bool as_vector) {
  const Dtype& dtype = matrix.dtype();
  const std::string descr = dtype == dtype_of<f128>
                                ? "|V16"
                                : fmt::format("{}{}{}", host_order, dtype.parts == 2 ? 'c' : 'f',
                                              dtype == dtype_of<bf16> ? 4 : dtype.bytes());
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{},{}), }}", descr,
                                   matrix.count() ? fmt::format("{}, ", *matrix.count()) : "", matrix.rows(),
                                   as_vector ? "" : fmt::format(" {}", matrix.cols()));
  constexpr Index preamble = 10;  // the magic string, the version and the header's length
  header.resize(static_cast<std::size_t>(round_up(preamble + std::ssize(header) + 1, 64) - preamble), ' ');
  header.back() = '\n';

  std::optional<OutputFile> file;
  if (job.rank() == 0) {
    file.emplace(path).write(std::string(npy_magic) + std::string{1, 0, static_cast<char>(header.size()), 0} +
                             header);
  }
  visit_any(dtype, [&]<class T>(T) {
    std::vector<Written<T>> rows;
    const auto write_chunk = [&](const Share<T>& block) {
      rows.assign(static_cast<std::size_t>(block.rows.extent * block.cols.extent), {});
      block.for_each([&](Index i, Index j, T entry) {
        rows[static_cast<std::size_t>(i * block.cols.extent + j)] = entry;
      });
      job.merge(std::as_writable_bytes(std::span(rows)));
      if (file) file->write({reinterpret_cast<const char*>(rows.data()), std::span(rows).size_bytes()});
    };
    for (Index problem = 0; problem < matrix.count().value_or(1); ++problem)
      for_each_chunk(matrix.share<T>(problem), write_chunk);
  });
  if (file) file->commit();
}

}  // namespace weft::cli
