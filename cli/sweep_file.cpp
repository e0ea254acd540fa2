#include "cli/sweep_file.hpp"

#include <fcntl.h>

#include <cmath>
#include <optional>
#include <system_error>

#include "cli/output_file.hpp"
#include "cli/random.hpp"
#include "model/error.hpp"
#include "model/input_file.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::string_view format_prefix = "v1-";
constexpr Index most_bytes_a_row = 1 << 16;

std::string id_of(std::string_view identity) {
  std::uint64_t hash = 0;
  for (const unsigned char letter : identity) hash = random_bits(hash, letter);
  return fmt::format("{}{:016x}", format_prefix, hash);
}

}  // namespace

SweepFile::SweepFile(std::string path, const SweepSpace& space, std::string_view identity)
    : path_(std::move(path)), space_(space), header_(space.keys()), id_(id_of(identity)) {
  header_.insert(header_.end(), result_columns.begin(), result_columns.end());
  header_.insert(header_.end(), {"point", "weft", "sweep"});
  OutputFile::check_all({path_});
  hold();
  std::fseek(file_.get(), 0, SEEK_END);
  const Index size = std::ftell(file_.get());
  if (size > (space.points() + 1) * most_bytes_a_row) refuse(path_, "it is far too large to be this sweep's");
  std::string text(static_cast<std::size_t>(size), '\0');
  std::rewind(file_.get());
  text.resize(std::fread(text.data(), 1, text.size(), file_.get()));
  read(text);
  const auto is_foreign = [&](const auto& row) { return row.second[header_.size() - 2] != WEFT_VERSION; };
  if (std::ssize(rows_) < space.points() && std::any_of(rows_.begin(), rows_.end(), is_foreign))
    refuse(path_, "another release of weft began it, and this one's rows might not compare");
  if (text != whole_text()) finish();
}

/// A lock of this kind is not passed on to the simulations, so it ends with this process.
void SweepFile::hold() {
  file_.reset(std::fopen(path_.c_str(), "a+e"));
  if (!file_)
    throw InputError("{}: cannot open it ({}); name a file that you may write", path_,
                     std::generic_category().message(errno));
  struct flock whole {};
  whole.l_type = F_WRLCK;
  if (fcntl(fileno(file_.get()), F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES))
    throw InputError("{}: another sweep is writing it; wait for that, or name another --out", path_);
}

void SweepFile::refuse(const std::string& where, std::string_view why) const {
  throw InputError("{}: left as it is, because {}; name another --out, or move the file away", where, why);
}

void SweepFile::read(const std::string& text) {
  if (csv_line(header_).starts_with(text)) return;
  const std::vector<std::string> lines = lines_of(text, path_);
  std::optional<char> separator;
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const std::string where = fmt::format("{}:{}", path_, number + 1);
    const Row cells = cells_of(lines[number], separator.value_or(','));
    if (is_blank(cells)) continue;
    if (separator) {
      const bool cut_short = number + 1 == lines.size() && !text.ends_with('\n') &&
                             (cells.size() < header_.size() || cells[header_.size() - 1].size() < id_.size());
      if (!cut_short) read_row(cells, where);
      continue;
    }
    for (const char tried : csv_separators) {
      Row names = cells_of(lower_case(lines[number]), tried);
      if (names.back().empty()) names.pop_back();
      if (names == cells_of(lower_case(csv_line(header_)), ',')) separator = tried;
    }
    if (!separator) refuse(where, "it does not start with this sweep's columns");
  }
}

void SweepFile::read_row(Row cells, const std::string& where) {
  if (cells.size() == header_.size() + 1 && cells.back().empty()) cells.pop_back();
  if (cells.size() != header_.size())
    refuse(where, fmt::format("{} cells stand under {} headings", cells.size(), header_.size()));
  if (lower_case(cells.back()) != id_) {
    refuse(where, lower_case(cells.back()).starts_with(format_prefix)
                      ? "it holds another sweep, whose machine, problem, plan or values differ"
                      : "this is no row of a sweep in format 1");
  }
  const std::size_t results = header_.size() - 3 - result_columns.size();
  for (std::size_t column = results; column < results + numeric_columns; ++column) {
    std::string_view rest = cells[column];
    if (!rest.empty() && (!std::isfinite(take_number(rest)) || !rest.empty()))
      refuse(where, fmt::format("{} is '{}', which is no plain number", header_[column], cells[column]));
  }
  const Index point = parse_integer(cells[header_.size() - 3], where + ": point", 0, space_.points() - 1);
  const Row values = space_.values_at(point);
  for (std::size_t key = 0; key < values.size(); ++key) {
    if (lower_case(cells[key]) != lower_case(values[key]))
      refuse(where,
             fmt::format("{} is '{}', but point {} has '{}'", header_[key], cells[key], point, values[key]));
  }
  const std::string status = lower_case(cells[results + numeric_columns]);
  if (cells[results].empty() ? !status.starts_with("infeasible") : status != "ok")
    refuse(where, "its status does not go with its cycles");
  if (const auto [known, is_new] = rows_.emplace(point, cells); known->second != cells)
    refuse(where, "two rows differ for one point");
}

std::string SweepFile::whole_text() const {
  std::string text = csv_line(header_);
  for (const auto& [point, cells] : rows_) text += csv_line(cells);
  return text;
}

void SweepFile::add(Index point, Row cells) {
  cells.insert(cells.end(), {std::to_string(point), WEFT_VERSION, id_});
  std::fseek(file_.get(), 0, SEEK_END);
  if (std::fputs(csv_line(cells).c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0)
    throw std::system_error(errno, std::generic_category(), path_ + ": a row could not be added");
  rows_[point] = std::move(cells);
}

void SweepFile::finish() {
  write_file(path_, whole_text());
  hold();
}

}  // namespace weft::cli
