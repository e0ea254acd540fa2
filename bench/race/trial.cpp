#include "bench/race/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weft::race {
namespace {

std::array<int, 3> draw_sizes(std::string_view class_name, std::mt19937& random) {
  const auto size = [&](int least, int most) { return log_uniform(least, most, random); };
  if (class_name == "small") return {size(3, 32), size(3, 32), size(3, 32)};
  if (class_name == "medium") return {size(40, 500), size(40, 500), size(40, 500)};
  if (class_name == "large") return {size(900, 2200), size(900, 2200), size(900, 2200)};
  auto sizes = random() % 2 == 0 ? std::array{size(2, 24), size(700, 3000), size(700, 3000)}
                                 : std::array{size(2, 24), size(2, 24), size(20000, 200000)};
  std::shuffle(sizes.begin(), sizes.end(), random);
  return sizes;
}

}  // namespace

int log_uniform(int least, int most, std::mt19937& random) {
  std::uniform_real_distribution<double> exponent(std::log(least), std::log(most + 1));
  return std::clamp(static_cast<int>(std::exp(exponent(random))), least, most);
}

std::string Trial::text() const {
  return fmt::format("{} {}{} {}x{}x{} pad {} offset {} beta {}", type, trans_a, trans_b, m, n, k, padding,
                     misalignment, beta);
}

Trial draw_trial(std::string_view class_name, std::mt19937& random) {
  const auto pick = [&](std::string_view letters) { return letters[random() % letters.size()]; };
  Trial trial;
  trial.type = pick("ssssddddcz");
  const std::string_view transposes = trial.type == 's' || trial.type == 'd' ? "NT" : "NNTC";
  trial.trans_a = pick(transposes);
  trial.trans_b = pick(transposes);
  const auto sizes = draw_sizes(class_name, random);
  trial.m = sizes[0];
  trial.n = sizes[1];
  trial.k = sizes[2];
  trial.padding = random() % 2 == 0 ? 0 : 1 + static_cast<int>(random() % 16);
  trial.misalignment = random() % 2 == 0 ? 0 : 16;
  trial.beta = static_cast<int>(random() % 2);
  trial.seed = static_cast<unsigned>(random());
  return trial;
}

}  // namespace weft::race
