#include "cli/sweep_space.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "cli/machine_keys.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::array<std::string_view, 5> block_keys{"mr", "nr", "kc", "mc", "nc"};
constexpr std::array<std::string_view, 9> plan_keys{"order",     "forks",  "grid",   "layers",    "panel",
                                                    "lookahead", "tile_m", "tile_n", "collective"};

/// "kc" may be written as JSON has it, "block.kc".
std::string plain_key(std::string_view typed) {
  const std::string key = lower_case(typed);
  return key.starts_with("block.") || key.starts_with("plan.") ? key.substr(key.find('.') + 1) : key;
}

void apply_one(const std::string& typed, const std::string& value, Options& options, Machine& machine) {
  const std::string key = plain_key(typed);
  const std::string setting = fmt::format("{}={}", key, value);
  if (key == "algorithm" || key == "distribution") {
    (key == "algorithm" ? options.algorithm : options.distribution) = value;
    return;
  }
  if (const bool is_block = std::count(block_keys.begin(), block_keys.end(), key) > 0;
      is_block || std::count(plan_keys.begin(), plan_keys.end(), key) > 0) {
    (is_block ? options.block : options.plan) += "," + setting;
    return;
  }
  std::vector<std::string_view> names{"algorithm", "distribution"};
  names.insert(names.end(), block_keys.begin(), block_keys.end());
  names.insert(names.end(), plan_keys.begin(), plan_keys.end());
  for (const MachineKey& known : keys_of(machine)) {
    if (known.name == key) {
      options.machine.settings.push_back(setting);
      return known.set(value, "--vary");
    }
    names.push_back(known.name);
  }
  throw InputError("--vary: unknown key '{}'; did you mean '{}'?", typed, nearest(key, names));
}

/// "2..16", "2..16:2", "8KiB..1MiB:x2".
std::vector<std::string> expand_range(const std::string& key, const std::string& text) {
  const std::size_t dots = text.find("..");
  const std::vector<std::string> rest = split(text.substr(dots + 2), ':');
  const std::string what = fmt::format("--vary {}: in '{}', a number", key, text);
  const bool multiplies =
      rest.size() == 2 && (rest[1].starts_with('x') || rest[1].starts_with('X') || rest[1].starts_with('*'));
  const auto number = [&](const std::string& word) {
    std::string_view unit = word;
    const double value = take_number(unit);
    return unit.empty() && std::isfinite(value) ? value : real(parse_size(word, what, 0x1p40));
  };
  const double first = number(trimmed(text.substr(0, dots)));
  const double last = number(rest[0]);
  const double step = rest.size() == 1 ? 1 : number(rest[1].substr(multiplies ? 1 : 0));
  const double steps = multiplies ? std::log(last / first) / std::log(step) : (last - first) / step;
  if (rest.size() > 2 || !(step > (multiplies ? 1 : 0)) || !(steps >= 0 && steps < SweepSpace::max_points)) {
    throw InputError(
        "--vary {}: '{}' is no range of 1 to {} values; write FIRST..LAST, rising, with :STEP or :xFACTOR if "
        "you like",
        key, text, SweepSpace::max_points);
  }
  std::vector<std::string> values;
  const bool has_unit = lower_case(text).find('b') != std::string::npos;
  for (Index index = 0; real(index) <= steps + 1e-9; ++index) {
    const double value = multiplies ? first * std::pow(step, real(index)) : first + step * real(index);
    values.push_back(has_unit ? size_text(std::llround(value)) : fmt::format("{:.13g}", value));
    std::erase(values.back(), ' ');
  }
  return values;
}

}  // namespace

SweepSpace::SweepSpace(const std::vector<std::string>& varied, const Machine& machine) {
  std::set<std::string> keys;
  for (const std::string& text : varied) {
    const auto [key, list] = parse_assignment(text, "--vary");
    if (!keys.insert(plain_key(key)).second)
      throw InputError("--vary names {} twice; join its values with commas", key);
    Varied& added = varied_.emplace_back(Varied{key, {}});
    std::set<std::string> seen;
    for (const std::string& item : split(list, ',')) {
      for (const std::string& value :
           item.find("..") == std::string::npos ? std::vector{item} : expand_range(key, item)) {
        if (!value.empty() && seen.insert(value).second) added.values.push_back(value);
      }
    }
    if (added.values.empty())
      throw InputError("--vary {} has no values; write {}=V1,V2 or a range such as 1..8", key, key);
    points_ *= std::ssize(added.values);
    if (points_ > max_points)
      throw InputError("--vary makes more than the limit of {} points; give fewer values", max_points);
    Machine changed = machine;
    for (const std::string& value : added.values) {
      Options options;
      apply_one(key, value, options, changed);
      options.plan_request();
    }
  }
}

std::vector<std::string> SweepSpace::keys() const {
  std::vector<std::string> all;
  all.reserve(varied_.size());
  for (const Varied& one : varied_) all.push_back(one.key);
  return all;
}

std::vector<std::string> SweepSpace::values_at(Index point) const {
  std::vector<std::string> values(varied_.size());
  for (std::size_t key = varied_.size(); key-- > 0; point /= std::ssize(varied_[key].values))
    values[key] = varied_[key].values[point % std::ssize(varied_[key].values)];
  return values;
}

void SweepSpace::apply(Index point, Options& options, Machine& machine) const {
  const std::vector<std::string> values = values_at(point);
  for (std::size_t key = 0; key < values.size(); ++key)
    apply_one(varied_[key].key, values[key], options, machine);
  check_consistent(machine);
}

std::string SweepSpace::text() const {
  std::string all;
  for (const Varied& one : varied_) all += fmt::format("{}={};", one.key, fmt::join(one.values, ","));
  return all;
}

}  // namespace weft::cli
