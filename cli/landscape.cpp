#include "cli/landscape.hpp"

#include <fmt/core.h>

#include <set>

#include "cli/html.hpp"
#include "cli/svg.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"

namespace weft::cli {
namespace {

constexpr double left = 56;
constexpr double right = 550;
constexpr double top = 24;
constexpr double bottom = 340;
constexpr double worst_shown = 1.5;  // times the best

/// About 20 multiples of `unit`, evenly spread in their logarithm, and `own`.
std::vector<Index> spread(Index unit, Index most, Index own) {
  std::set<Index> values{own};
  for (int step = 0; step <= 20; ++step)
    values.insert(std::min(unit * std::llround(std::pow(real(most) / real(unit), step / 20.0)),
                           static_cast<long long>(most)));
  values.erase(0);
  return {values.begin(), values.end()};
}

class Landscape {
 public:
  Landscape(const Machine& machine, const Task& task, const Plan& best, Objective objective)
      : machine_(machine),
        task_(task),
        best_(best),
        objective_(objective),
        block_(best.nest.block),
        kcs_(spread(4, std::clamp<Index>(ceil_div(task.shape.k, best.layers), 1, 16 * block_.kc), block_.kc)),
        mcs_(spread(block_.mr, best.step.m, block_.mc)),
        width_((right - left) / real(std::ssize(kcs_))),
        height_((bottom - top) / real(std::ssize(mcs_))) {}

  std::string chart() const {
    const double least = *score(block_.kc, block_.mc);
    std::string body;
    for (const Index kc : kcs_) {
      for (const Index mc : mcs_) {
        const std::optional<double> found = score(kc, mc);
        const double ratio = found.value_or(0) / least;
        body += box(x(kc), y(mc), width_ + 0.5, height_ + 0.5,
                    found ? heat(std::clamp(std::log(ratio) / std::log(worst_shown), 0.0, 1.0)) : "#bbb",
                    fmt::format("kc={}, mc={}: {}", kc, mc,
                                found ? fmt::format("{:.3f} times the winner", ratio) : "does not fit"));
      }
    }
    body +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" fill="#fff" stroke="#000" stroke-width="2"/>)",
                    x(block_.kc) + width_ / 2, y(block_.mc) + height_ / 2);
    return svg(570, 400, body + limits() + labels());
  }

 private:
  double x(Index kc) const {
    return left + width_ * real(std::lower_bound(kcs_.begin(), kcs_.end(), kc) - kcs_.begin());
  }
  double y(Index mc) const {
    return bottom - height_ * real(std::lower_bound(mcs_.begin(), mcs_.end(), mc) - mcs_.begin() + 1);
  }

  /// The panel follows kc, and the rest is the winner's.
  std::optional<double> score(Index kc, Index mc) const {
    Plan plan = best_;
    plan.nest.block.kc = kc;
    plan.nest.block.mc = mc;
    plan.step.k = whole_units(best_.step.k, kc);
    try {
      return std::max(plan_for_machine(machine_, task_, request_for(plan), objective_).front().estimate.score,
                      1e-300);
    } catch (const InputError&) {
      return {};
    }
  }

  std::string limits() const {
    const Index in_l1 = machine_.l1.bytes / task_.dtype.bytes();
    const double panels = x(in_l1 / (block_.mr + block_.nr) + 1);
    std::string stairs;
    for (const Index kc : kcs_)
      stairs +=
          fmt::format("{0:.1f},{2:.1f} {1:.1f},{2:.1f} ", x(kc), x(kc) + width_, y(in_l1 / kc + 1) + height_);
    return fmt::format(R"(<polyline points="{}" fill="none" stroke="#0072b2" stroke-width="2"/>)", stairs) +
           (panels < right - 1 ? box(panels - 1, top, 2, bottom - top, "#000") : "") +
           text(left, 14, "blue: below it, A's block fits L1", "start", "#0072b2") +
           text(right, 14, "black: left of it, both micro-panels fit L1", "end", "#000");
  }

  std::string labels() const {
    std::string body = text((left + right) / 2, bottom + 32, "kc") + text(14, (top + bottom) / 2, "mc");
    for (std::size_t at = 0; at < kcs_.size(); at += 1 + kcs_.size() / 12)
      body += text(x(kcs_[at]) + width_ / 2, bottom + 15, std::to_string(kcs_[at]));
    for (std::size_t at = 0; at < mcs_.size(); at += 1 + mcs_.size() / 12)
      body += text(left - 4, y(mcs_[at]) + height_ / 2 + 4, std::to_string(mcs_[at]), "end");
    for (int step = 0; step < 20; ++step)
      body += box(200 + 10 * step, bottom + 44, 10.5, 10, heat(step / 19.0));
    return body + text(194, bottom + 53, "the winner", "end") +
           text(406, bottom + 53, fmt::format("{} times or more", worst_shown), "start");
  }

  const Machine& machine_;
  const Task& task_;
  const Plan& best_;
  Objective objective_;
  const Blocking& block_;
  std::vector<Index> kcs_, mcs_;
  double width_, height_;
};

std::string comparison(const Json& report) {
  std::string rows = "<tr><th>plan<th>cycles<th>mJ<th>blocking";
  std::string reasons;
  for (const std::string name : {"winner", "default", "baseline"}) {
    if (name != "winner" && report[name].is_null()) continue;
    const Json& plan = name == "winner" ? report : report[name];
    rows += fmt::format("<tr><th>{}<td>{}<td>{:.4g}<td>{}", name, plan["cycles"].dump(),
                        1e3 * plan["energy_joules"].get<double>(), settings_text(plan["block"]));
    if (plan.contains("why"))
      reasons += fmt::format("<p>Beside the {}: {}.</p>", name, plan["why"].get<std::string>());
  }
  return "<table>" + rows + "</table>" + reasons;
}

}  // namespace

std::string tuning_sections(const Json& report, const Machine& machine, const Task& task, const Plan& best,
                            Objective objective) {
  return R"(<div class="row">)" +
         section(
             "Tuning",
             fmt::format("For {}, after {} simulations.", to_text(objective), report["simulations"].dump()),
             comparison(report)) +
         section("Landscape",
                 "By the closed-form model, around the winner. Grey plans do not fit a node's memories.",
                 Landscape(machine, task, best, objective).chart()) +
         "</div>";
}

}  // namespace weft::cli
