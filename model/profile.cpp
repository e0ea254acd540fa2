#include "model/profile.hpp"

#include <cmath>
#include <sstream>

#include "model/error.hpp"
#include "model/input_file.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr std::string_view title = "weft-profile";
constexpr std::string_view format_version = "1";

Profile::Entry read_entry(const std::string& type, std::istream& words) {
  Profile::Entry entry;
  std::string shape, more;
  if (!(words >> entry.tuned_for.storage >> shape >> entry.block >> entry.plan) || words >> more)
    throw InputError("an entry is five words: the type, the storage, the shape, the blocking and the plan");
  const auto* const dtype =
      std::find_if(dtypes.begin(), dtypes.end(), [&](const Dtype& known) { return known.name == type; });
  if (dtype == dtypes.end()) throw InputError("'{}' is no element type", type);
  entry.tuned_for = {*dtype, lower_case(entry.tuned_for.storage), parse_shape(shape, "the shape")};
  const PlanRequest all = parse_plan_request(entry.block, entry.plan);
  PlanRequest& own = entry.request;
  for (const auto size :
       {&PlanRequest::mr, &PlanRequest::nr, &PlanRequest::kc, &PlanRequest::mc, &PlanRequest::nc}) {
    own.*size = all.*size;
    if ((all.*size).value_or(max_extent) > Profile::longest_block)
      throw InputError("each of mr, nr, kc, mc and nc must be given, up to {}", Profile::longest_block);
  }
  own.order = all.order;
  own.pack = all.pack;
  if (own != all || !own.order || !own.pack)
    throw InputError("its plan must have order and pack, and nothing else");
  return entry;
}

}  // namespace

const Profile::Entry* Profile::find(const Case& wanted) const {
  const Entry* nearest = nullptr;
  double least = 2;
  for (const Entry& entry : entries) {
    if (entry.tuned_for.dtype != wanted.dtype || entry.tuned_for.storage != wanted.storage) continue;
    double apart = 1;
    for (const Dimension axis : dimensions) {
      const double ratio = real(std::max<Index>(wanted.shape[axis], 1)) / real(entry.tuned_for.shape[axis]);
      apart = std::max({apart, ratio, 1 / ratio});
    }
    if (apart > least) continue;
    least = apart;
    nearest = &entry;
  }
  return nearest;
}

Profile read_profile(const std::string& path) {
  Profile profile;
  bool has_title = false;
  Index number = 0;
  for (const std::string& line : lines_of(read_small_file(path, "a profile from 'weft tune host'"), path)) {
    std::istringstream words(line);
    std::string first, rest;
    ++number;
    if (!(words >> first) || first.starts_with('#')) continue;
    try {
      if (has_title && lower_case(first) != "cpu") {
        profile.entries.push_back(read_entry(lower_case(first), words));
        continue;
      }
      std::getline(words, rest);
      if (has_title) profile.cpu = trimmed(rest);
      if (!has_title && lower_case(first) != title)
        throw InputError("this is no profile, which starts with '{} {}'", title, format_version);
      if (!has_title && trimmed(rest) != format_version)
        throw InputError("its format is '{}', and this weft reads format {}", trimmed(rest), format_version);
      has_title = true;
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}; tune again into a new file", path, number, error.what());
    }
  }
  if (profile.cpu.empty())
    throw InputError("{}: it names no cpu, so it is no whole profile; tune again into a new file", path);
  return profile;
}

std::string to_text(const Profile& profile) {
  std::string text = fmt::format("{} {}\ncpu {}\n# type, storage of A, B and C, shape, blocking, plan\n",
                                 title, format_version, profile.cpu);
  for (const Profile::Entry& entry : profile.entries) {
    const Profile::Case& tuned = entry.tuned_for;
    text += fmt::format("{} {} {} {} {}\n", tuned.dtype.name, tuned.storage, to_text(tuned.shape),
                        entry.block, entry.plan);
  }
  return text;
}

}  // namespace weft
