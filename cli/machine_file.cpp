#include "cli/machine_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <filesystem>
#include <set>

#include "cli/machine_keys.hpp"
#include "model/error.hpp"
#include "model/input_file.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

constexpr Index format_version = 1;

/// The build tree has the installed layout, so this holds in both.
fs::path shipped_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path() / WEFT_MACHINES_FROM_BIN;
}

fs::path find_file(const std::string& name) {
  std::error_code error;
  if (fs::exists(name, error) && !fs::is_directory(name, error)) return name;
  const std::vector<std::string> shipped = shipped_machines();
  for (const std::string& known : shipped) {
    if (lower_case(name) == known || lower_case(name) == known + ".toml")
      return shipped_folder() / (known + ".toml");
  }
  throw InputError("{}: no such machine; name a TOML file, or one of {}", name, fmt::join(shipped, ", "));
}

toml::table parse_file(const fs::path& path) {
  const std::string text = read_small_file(path, "a TOML file");
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: not valid TOML: {}; mend that line, or copy the file again if it was cut short",
                     path.string(), error.source().begin.line, error.description());
  }
}

std::string text_of(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* number = value.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* flag = value.as_boolean()) return fmt::format("{}", flag->get());
  if (!value.is_array()) return "not a number or a string";
  std::vector<std::string> items;
  for (const toml::node& item : *value.as_array()) items.push_back(text_of(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

class MachineReader {
 public:
  explicit MachineReader(Machine& machine) : keys_(keys_of(machine)) {
    for (const MachineKey& key : keys_) names_.push_back(key.name);
  }

  void set(const std::string& name, const std::string& text, const std::string& source) {
    const auto found = std::find(names_.begin(), names_.end(), lower_case(name));
    if (found == names_.end()) {
      throw InputError("{}: unknown key '{}'; did you mean '{}'? 'weft info redefine' lists every key",
                       source, name, nearest(name, names_));
    }
    keys_[static_cast<std::size_t>(found - names_.begin())].set(text, source);
    given_.insert(*found);
  }

  void read(const toml::table& table, const std::string& prefix, const std::string& file) {
    for (const auto& [key, value] : table) {
      const std::string name = prefix + std::string(key.str());
      const std::string source = fmt::format("{}:{}", file, key.source().begin.line);
      if (const auto* inner = value.as_table()) {
        read(*inner, name + ".", file);
      } else if (given_.contains(lower_case(name))) {
        throw InputError("{}: {} is given twice, in different letter case; remove one", source, name);
      } else if (lower_case(name) != "format") {
        set(name, text_of(value), source);
      }
    }
  }

  void check_complete(const std::string& file) const {
    std::vector<std::string_view> missing;
    for (const MachineKey& key : keys_) {
      if (!key.optional && !given_.contains(key.name)) missing.push_back(key.name);
    }
    if (missing.empty()) return;
    throw InputError(
        "{}: {} key(s) are missing, first {}; add them, or copy the file again if it was cut short", file,
        missing.size(), missing.front());
  }

 private:
  std::vector<MachineKey> keys_;
  std::vector<std::string_view> names_;
  std::set<std::string_view> given_;
};

}  // namespace

Machine load_machine(const MachineOptions& options) {
  const fs::path path = find_file(options.machine);
  const toml::table table = parse_file(path);
  for (const auto& [key, value] : table) {
    if (lower_case(key.str()) != "format" || text_of(value) == std::to_string(format_version)) continue;
    throw InputError("{}: format is '{}', and this weft reads format {}; use a newer weft", path.string(),
                     text_of(value), format_version);
  }
  Machine machine;
  machine.name = path.stem().string();
  MachineReader reader(machine);
  reader.read(table, "", path.string());
  for (const std::string& setting : options.settings) {
    const auto [name, text] = parse_assignment(setting, "--set");
    const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
    reader.set(name, quoted ? text.substr(1, text.size() - 2) : text, "--set");
  }
  reader.check_complete(path.string());
  check_consistent(machine);
  return machine;
}

std::vector<std::string> shipped_machines() {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(shipped_folder(), error)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace weft::cli
