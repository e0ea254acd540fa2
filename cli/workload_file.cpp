#include "cli/workload_file.hpp"

#include <array>
#include <optional>

#include "cli/csv.hpp"
#include "model/error.hpp"
#include "model/input_file.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::size_t max_layers = 10'000;

struct Header {
  char separator;
  Row names;
  std::array<std::size_t, 3> mnk;
  std::optional<std::size_t> name;
};

std::optional<Header> as_header(const std::string& line, const std::string& where) {
  for (const char separator : csv_separators) {
    Header header{separator, cells_of(lower_case(line), separator), {}, {}};
    const Row& names = header.names;
    const auto column = [&](std::string_view name) {
      return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
    };
    header.mnk = {column("m"), column("n"), column("k")};
    if (std::count(header.mnk.begin(), header.mnk.end(), names.size()) > 0) continue;
    const auto is_size = [](const std::string& name) { return name == "m" || name == "n" || name == "k"; };
    if (std::count_if(names.begin(), names.end(), is_size) > 3)
      throw InputError("{}: M, N or K heads two columns; remove one", where);
    // The name is under "layer" or "name", or else in the first other column.
    for (std::size_t index = names.size(); index-- > 0;) {
      if (!is_size(names[index])) header.name = index;
    }
    for (const char* name : {"name", "layer name", "layer"}) {
      if (column(name) < names.size()) header.name = column(name);
    }
    return header;
  }
  return {};
}

Layer layer_of(Row cells, const Header& header, const std::string& where, std::size_t number) {
  while (cells.size() > header.names.size() && cells.back().empty()) cells.pop_back();
  if (cells.size() > header.names.size()) {
    throw InputError(
        "{}: {} cells stand under {} headings; quote a name that holds '{}', and write numbers without "
        "separators",
        where, cells.size(), header.names.size(), header.separator);
  }
  cells.resize(header.names.size());
  const auto side = [&](std::size_t axis) {
    std::string_view text = cells[header.mnk[axis]];
    // A spreadsheet may show 64 as 64.0 or 64.00. With three zeros it could be a thousand times that.
    for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
      if (text.ends_with(zeros)) text.remove_suffix(zeros.size());
    }
    return parse_integer(text, fmt::format("{}: {}", where, "MNK"[axis]), 1);
  };
  const std::string name = header.name ? cells[*header.name] : "";
  return {name.empty() ? std::to_string(number) : name, {side(0), side(1), side(2)}};
}

/// A spreadsheet's last row, which only adds up the columns.
bool ends_with_total(const std::vector<Layer>& layers) {
  Shape sum;
  for (const Layer& layer : layers)
    sum = {sum.m + layer.shape.m, sum.n + layer.shape.n, sum.k + layer.shape.k};
  const Shape& last = layers.back().shape;
  const std::string name = lower_case(layers.back().name);
  return (name == "total" || name == "sum") && sum == Shape{2 * last.m, 2 * last.n, 2 * last.k};
}

}  // namespace

std::vector<Layer> read_workload(const std::string& path) {
  std::optional<Header> header;
  std::vector<Layer> layers;
  Index number = 0;
  for (const std::string& line : lines_of(read_small_file(path, "a workload"), path)) {
    const std::string where = fmt::format("{}:{}", path, ++number);
    if (!header) {
      header = as_header(line, where);
      continue;
    }
    const Row cells = cells_of(line, header->separator);
    const bool comment = cells.size() == 1 && line.starts_with('#');
    if (is_blank(cells) || comment || cells_of(lower_case(line), header->separator) == header->names)
      continue;
    if (layers.size() == max_layers)
      throw InputError("{}: past the limit of {} layers; split the file", where, max_layers);
    layers.push_back(layer_of(cells, *header, where, layers.size() + 1));
  }
  if (!header)
    throw InputError("{}: no line heads columns M, N and K; start the file with Layer,M,N,K", path);
  if (layers.empty())
    throw InputError("{}: no layer follows the header; add a line such as first,64,64,64", path);
  if (ends_with_total(layers)) layers.pop_back();
  return layers;
}

}  // namespace weft::cli
