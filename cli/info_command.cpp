// `weft info`: the host, or a machine.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/machine_keys.hpp"
#include "cli/report.hpp"
#include "gemm/kernel.hpp"
#include "gemm/native_nest.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"
#include "tune/host_machine.hpp"

namespace weft::cli {
namespace {

int describe_host(bool json) {
  const HostCaches& caches = host_caches();
  std::vector<std::string_view> kernels;
  for (const auto* kernel : supported_kernels<float>()) kernels.push_back(kernel->name);
  kernels.emplace_back("blis");
  Json report{{"version", WEFT_VERSION}, {"threads", default_threads()}, {"kernels", kernels}};
  if (!json) {
    print_line("weft", WEFT_VERSION);
    print_line("threads", std::to_string(default_threads()));
    print_line("kernels", fmt::format("{}", fmt::join(kernels, ", ")));
  }
  for (const auto& [name, cache] : {std::pair("l1", caches.l1), {"l2", caches.l2}, {"last", caches.last}}) {
    report["caches"][name] = {{"bytes", cache.bytes}, {"ways", cache.ways}, {"line_bytes", cache.line_bytes}};
    if (json) continue;
    print_line(fmt::format("{} cache", name),
               fmt::format("{}, {} ways, {} B lines", format_bytes(static_cast<double>(cache.bytes)),
                           cache.ways, cache.line_bytes));
  }
  for (const Dtype& dtype : dtypes) {
    const KernelTraits kernel =
        visit(dtype, []<class T>(T) { return KernelTraits(*supported_kernels<T>().front()); });
    const Blocking block = choose_packed_nest({max_extent, max_extent, max_extent}, {}, kernel, 1).block;
    report["block"][dtype.name] = describe(block);
    if (!json) print_line(dtype.name, to_text(block));
  }
  report["machines"] = shipped_machines();
  json ? print_json(report) : print_line("machines", fmt::format("{}", fmt::join(shipped_machines(), ", ")));
  return 0;
}

Json value_of(const MachineKey& key) {
  if (const auto* size = std::get_if<MachineKey::Size>(&key.field)) return *size->bytes;
  if (const auto* count = std::get_if<Index*>(&key.field)) return **count;
  if (const auto* number = std::get_if<double*>(&key.field)) return **number;
  if (const auto* flag = std::get_if<bool*>(&key.field)) return **flag;
  if (const auto* list = std::get_if<std::vector<double>*>(&key.field); list != nullptr && !(*list)->empty())
    return **list;
  return key.text();
}

int describe_machine(Machine machine, bool json) {
  const Index on_chip = machine.grid.nodes() * machine.local.bytes;
  const double peak = machine.peak_gflops(dtype_of<float>);
  if (json) {
    Json report{{"machine", machine.name},
                {"cores", machine.cores()},
                {"peak_gflops", peak},
                {"local_bytes", on_chip}};
    for (const MachineKey& key : keys_of(machine)) report["keys"][key.name] = value_of(key);
    print_json(report);
    return 0;
  }
  print_line("machine", machine.name);
  print_line("cores", fmt::format("{}: {} nodes of {}", machine.cores(), to_text(machine.grid),
                                  machine.cores_per_node));
  print_line("peak", fmt::format("{:.4g} GFLOP/s in f32, {:.4g} in f64", peak,
                                 machine.peak_gflops(dtype_of<double>)));
  print_line("memory", fmt::format("{} in the nodes", format_bytes(static_cast<double>(on_chip))));
  fmt::print("\n");
  for (const MachineKey& key : keys_of(machine)) fmt::print("{:<30}{}\n", key.name, key.text());
  return 0;
}

std::string_view source_of(std::string_view key) {
  const auto has = [&](std::span<const std::string_view> keys) {
    return std::find(keys.begin(), keys.end(), key) != keys.end();
  };
  return has(tune::measured_keys()) ? "measured" : has(tune::reported_keys()) ? "reported" : "assumed";
}

std::string toml_text(Machine machine, bool is_host) {
  std::string text =
      is_host ? "# One core of this CPU. docs/tuning.md says how it maps onto a machine.\n" : "";
  text += "format = 1\n";
  std::string_view table;
  for (const MachineKey& key : keys_of(machine)) {
    if (key.text() == "none") continue;
    const std::size_t dot = key.name.find('.');
    if (dot != std::string_view::npos && key.name.substr(0, dot) != table)
      text += fmt::format("\n[{}]\n", table = key.name.substr(0, dot));
    const Json value = std::holds_alternative<MachineKey::Size>(key.field) ? Json(key.text()) : value_of(key);
    const std::string line = fmt::format("{} = {}", key.name.substr(dot + 1), value.dump());
    text += is_host ? fmt::format("{:<31} # {}\n", line, source_of(key.name)) : line + "\n";
  }
  return text;
}

}  // namespace

int info_command(const Options& options) {
  const MachineOptions& machine = options.machine;
  const bool is_host = machine.machine.empty() || machine.machine == "host";
  if (is_host && !machine.settings.empty())
    throw InputError("--set changes a machine file's keys; name a machine, such as redefine");
  if (!options.toml)
    return is_host ? describe_host(options.json) : describe_machine(load_machine(machine), options.json);
  const std::string text = toml_text(is_host ? tune::measure_host() : load_machine(machine), is_host);
  options.json ? print_json({{"toml", text}}) : fmt::print("{}", text);
  return 0;
}

}  // namespace weft::cli
