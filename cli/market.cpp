#include "cli/market.hpp"

#include <charconv>
#include <cmath>
#include <regex>
#include <utility>

#include "cli/line_reader.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

using Symmetry = Market::Symmetry;

constexpr Index most_title_lines = 100;
constexpr Index most_entries = Index{1} << 40;
constexpr std::string_view example = "%%MatrixMarket matrix coordinate real general";

class MarketReader {
 public:
  explicit MarketReader(const std::string& path) : path_(path), lines_(path, "a Matrix Market file") {}

  Market read() {
    read_banner();
    read_sizes();
    market_.entries.reserve(static_cast<std::size_t>(std::min<Index>(promised_, 1 << 20)));
    for (Index found = 0; found < promised_; ++found) {
      if (!next_words())
        refuse("the file ends after {} of the {} entries that line {} promises; save or copy it again", found,
               promised_, market_.size_line);
      market_.entries.push_back(market_.is_array ? array_entry() : coordinate_entry());
    }
    if (next_words())
      refuse("more follows the {} entries that line {} promises; mend that line, or remove this one",
             promised_, market_.size_line);
    refuse_twins();
    return std::move(market_);
  }

 private:
  std::string place() const { return fmt::format("{}, line {}", path_, std::max<Index>(lines_.number(), 1)); }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

  /// A spreadsheet's separators count as blanks only if the size line has them, so a decimal comma is never
  /// taken for one.
  void split_words(std::string_view line) {
    const auto is_gap = [&](char letter) {
      return static_cast<unsigned char>(letter) <= ' ' || letter == '"' || letter == separator_;
    };
    words_.clear();
    for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), is_gap)) != line.end();) {
      const auto end = std::find_if(at, line.end(), is_gap);
      words_.emplace_back(at, end);
      at = end;
    }
  }

  /// Of the next line that has more than a comment.
  bool next_words() {
    while (auto line = lines_.next()) {
      line = line->substr(0, line->find('%'));
      if (market_.size_line == 0)
        separator_ = line->find(';') != std::string::npos   ? ';'
                     : line->find(',') != std::string::npos ? ','
                                                            : ' ';
      split_words(*line);
      if (!words_.empty()) return true;
    }
    return false;
  }

  template <std::size_t Count>
  std::size_t choice_of(std::size_t word, std::string_view what,
                        const std::array<std::string_view, Count>& choices) const {
    return parse_choice(words_[word].substr(0, 40), choices, fmt::format("{}: the {}", place(), what));
  }

  void read_banner() {
    constexpr std::string_view tag = "matrixmarket";
    std::string banner;
    // A title may begin with the same word.
    const std::regex start(R"(["\s]*(%%\s*matrixmarket|%\s*matrixmarket\W+matrix\W+(coordinate|array)))");
    while (!std::regex_search(banner.substr(0, 200), start, std::regex_constants::match_continuous)) {
      const auto line = lines_.number() < most_title_lines ? lines_.next() : std::nullopt;
      if (!line)
        throw InputError("{}, line 1: not a Matrix Market file, which starts like '{}'; add its banner",
                         path_, example);
      banner = lower_case(*line);
    }
    std::ranges::replace_if(
        banner, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    split_words(std::string_view(banner).substr(banner.find(tag) + tag.size()));
    if (words_.size() < 4) refuse("the banner is cut short; write it like '{}'", example);
    choice_of<1>(0, "object", {"matrix"});
    market_.is_array = choice_of<2>(1, "format", {"coordinate", "array"}) == 1;
    const std::size_t field =
        choice_of<6>(2, "field", {"pattern", "complex", "real", "integer", "double", "unsigned-integer"});
    market_.symmetry = static_cast<Symmetry>(
        choice_of<4>(3, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
    market_.is_complex = field == 1;
    numbers_ = field == 0 ? 0 : field == 1 ? 2 : 1;
    if (market_.is_array && numbers_ == 0)
      refuse("an array has no pattern; make the format coordinate, or the field real");
  }

  void read_sizes() {
    const std::string_view form = market_.is_array ? "ROWS COLUMNS" : "ROWS COLUMNS ENTRIES";
    if (!next_words()) refuse("the file ends before its line of {}; save or copy it again", form);
    market_.size_line = lines_.number();
    if (words_.size() != (market_.is_array ? 2 : 3))
      refuse("the sizes should come here, but it has {} word(s); write {}", words_.size(), form);
    const Index rows = market_.rows = whole_number(0, "row count", 0, max_extent);
    const Index cols = market_.cols = whole_number(1, "column count", 0, max_extent);
    const Symmetry symmetry = market_.symmetry;
    if (symmetry != Symmetry::general && rows != cols)
      refuse("{}x{} is not square, so it has no symmetry; mend the sizes, or make the banner end in general",
             rows, cols);
    promised_ = !market_.is_array ? whole_number(2, "count of entries", 0, most_entries)
                : symmetry == Symmetry::general
                    ? rows * cols
                    : rows * (symmetry == Symmetry::skew ? rows - 1 : rows + 1) / 2;
    if (promised_ > most_entries)
      refuse("an array of {}x{} is past the limit of {} entries; mend the sizes", rows, cols, most_entries);
    next_row_ = first_row_of(0);
  }

  Index first_row_of(Index col) const {
    return market_.symmetry == Symmetry::general ? 0 : market_.symmetry == Symmetry::skew ? col + 1 : col;
  }

  double number(std::size_t word) const {
    const std::string_view text = words_[word];
    double value = 0;
    if (const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
        error == std::errc{} && end == text.end())
      return value;
    std::string plain(text);  // it may have a plus sign or Fortran's exponent, or underflow
    std::ranges::replace_if(
        plain, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
    if (const std::size_t sign = plain.size() - 4; plain.size() > 5 && plain.find('.') < sign &&
                                                   plain.find_first_of("eE") == std::string::npos &&
                                                   plain.find_last_of("+-") == sign)
      plain.insert(sign, 1, 'e');  // Fortran drops the letter before three digits
    char* end = nullptr;
    value = std::strtod(plain.c_str(), &end);
    if (end != plain.data() + plain.size() || plain.find_first_of("xX") != std::string::npos)
      refuse("'{}' is not a number; write it like -1.5e3, with a decimal point", text.substr(0, 40));
    if (std::isinf(value) && plain.find_first_of("iI") == std::string::npos)
      refuse("{} is too large for f64; scale the matrix", text.substr(0, 40));
    return value;
  }

  Index whole_number(std::size_t word, std::string_view what, Index least, Index most) const {
    const std::string_view text = words_[word];
    Index plain = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), plain);
    const double value = error == std::errc{} && end == text.end() ? real(plain) : number(word);
    if (value != std::floor(value) || value < real(least) || value > real(most)) {
      refuse("the {} is {}; give a whole number from {} to {}{}", what, text.substr(0, 40), least, most,
             least == 0   ? ""
             : value == 0 ? ", because Matrix Market counts from 1"
                          : fmt::format(", or mend the sizes in line {}", market_.size_line));
    }
    return static_cast<Index>(value);
  }

  /// After so many indices.
  c64 value_after(std::size_t indices) const {
    if (words_.size() != indices + numbers_) {
      refuse("it has {} number(s), but by the banner an entry is{}{}; mend this line or the banner",
             words_.size(), indices > 0 ? " ROW COLUMN" : "",
             std::array{"", " VALUE", " REAL IMAGINARY"}[numbers_]);
    }
    return {numbers_ > 0 ? number(indices) : 1, numbers_ > 1 ? number(indices + 1) : 0};
  }

  Market::Entry array_entry() {
    const Market::Entry entry{static_cast<std::int32_t>(next_row_), static_cast<std::int32_t>(next_col_),
                              value_after(0)};
    if (++next_row_ == market_.rows) next_row_ = first_row_of(++next_col_);
    return entry;
  }

  Market::Entry coordinate_entry() {
    const c64 value = value_after(2);
    const auto row = static_cast<std::int32_t>(whole_number(0, "row", 1, market_.rows) - 1);
    const auto col = static_cast<std::int32_t>(whole_number(1, "column", 1, market_.cols) - 1);
    if (market_.symmetry == Symmetry::skew && row == col && value != c64{})
      refuse(
          "a skew-symmetric matrix has only zeros on its diagonal; remove this entry, or make the banner end "
          "in general");
    if (market_.symmetry != Symmetry::general && row < col) above_.push_back({{col, row}, lines_.number()});
    return {row, col, value};
  }

  /// Either triangle will do. With both, the writer may have meant each entry once or twice.
  void refuse_twins() {
    if (above_.empty()) return;
    std::ranges::sort(above_);
    for (const Market::Entry& entry : market_.entries) {
      const std::pair position(entry.row, entry.col);
      const auto twin = entry.row > entry.col
                            ? std::ranges::lower_bound(above_, std::pair(position, Index{0}))
                            : above_.end();
      if (twin == above_.end() || twin->first != position) continue;
      throw InputError(
          "{0}, line {1}: entries ({2}, {3}) and ({3}, {2}) are both given, but the banner's symmetry "
          "implies one of them; keep one triangle, or make the banner end in general",
          path_, twin->second, entry.col + 1, entry.row + 1);
    }
  }

  const std::string& path_;
  LineReader lines_;
  Market market_;
  std::vector<std::string_view> words_;
  char separator_ = ' ';
  std::size_t numbers_ = 1;  // in a value
  Index promised_ = 0;
  Index next_row_ = 0;  // of an array
  Index next_col_ = 0;
  std::vector<std::pair<std::pair<std::int32_t, std::int32_t>, Index>> above_;  // mirrored, with their lines
};

}  // namespace

Market read_market(const std::string& path) { return MarketReader(path).read(); }

}  // namespace weft::cli
