#include "bench/race/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weft::race {
namespace {

std::array<int, 3> draw_sizes(std::string_view class_name, std::mt19937& random) {
  const auto size = [&](int least, int most) { return log_uniform(least, most, random); };
  if (class_name == "small" || class_name == "batch") return {size(3, 32), size(3, 32), size(3, 32)};
  if (class_name == "medium") return {size(40, 500), size(40, 500), size(40, 500)};
  if (class_name == "large") return {size(900, 2200), size(900, 2200), size(900, 2200)};
  auto sizes = random() % 2 == 0 ? std::array{size(2, 24), size(700, 3000), size(700, 3000)}
                                 : std::array{size(2, 24), size(2, 24), size(20000, 200000)};
  std::shuffle(sizes.begin(), sizes.end(), random);
  return sizes;
}

char pick(std::string_view letters, std::mt19937& random) { return letters[random() % letters.size()]; }

void draw_transposes(Trial& trial, std::mt19937& random) {
  const std::string_view transposes = trial.type == 's' || trial.type == 'd' ? "NT" : "NNTC";
  trial.trans_a = pick(transposes, random);
  trial.trans_b = pick(transposes, random);
}

/// Half are square.
void make_level3(Trial& trial, std::mt19937& random) {
  const std::string_view name = trial.name();
  trial.kind = Kind::level3;
  if (name.starts_with("he")) trial.type = pick("cz", random);
  trial.side = pick("LR", random);
  trial.uplo = pick("LU", random);
  trial.diag = pick("NU", random);
  draw_transposes(trial, random);
  if (name.ends_with('k') && trial.trans_a != 'N') trial.trans_a = name.starts_with("he") ? 'C' : 'T';
  const int order = log_uniform(16, 2000, random);
  const int other = random() % 2 == 0 ? order : log_uniform(16, 2000, random);
  const bool has_side = name.ends_with("mm") || name == "trsm";
  trial.m = has_side && trial.side == 'R' ? other : order;
  trial.n = has_side && trial.side == 'L' ? other : order;
  trial.k = has_side ? order : other;
}

/// Half of gemv's are square. x is k × 1, and y is m × 1.
void make_level2(Trial& trial, std::mt19937& random) {
  const std::string_view name = trial.name();
  trial.kind = Kind::level2;
  if (name != "gemv") trial.type = pick(name == "symv" ? "sd" : "cz", random);
  trial.uplo = pick("LU", random);
  draw_transposes(trial, random);
  trial.m = log_uniform(16, 8000, random);
  trial.k = name != "gemv" || random() % 2 == 0 ? trial.m : log_uniform(16, 8000, random);
  trial.n = 1;
  trial.trans_b = 'N';
}

void make_batch(Trial& trial, std::string_view class_name, std::mt19937& random) {
  trial.count = log_uniform(200, 3000, random);
  trial.padding = 0;
  if (class_name == "batch" || class_name == "groups") {
    trial.kind = class_name == "batch" ? Kind::batch : Kind::groups;
    if (trial.kind == Kind::groups) trial.m = trial.n = trial.k = 32;
  } else if (class_name == "interleaved") {
    trial.kind = Kind::interleaved;
    for (int* size : {&trial.m, &trial.n, &trial.k}) *size = 2 + static_cast<int>(random() % 6);
    trial.misalignment = 0;
  } else {
    trial.kind = Kind::factorisation;
    trial.uplo = pick("LU", random);
    trial.m = trial.n = trial.k = log_uniform(4, 32, random);
  }
}

}  // namespace

int log_uniform(int least, int most, std::mt19937& random) {
  std::uniform_real_distribution<double> exponent(std::log(least), std::log(most + 1));
  return std::clamp(static_cast<int>(std::exp(exponent(random))), least, most);
}

double Trial::flops() const {
  double sum = 0;
  for (int index = 0; kind == Kind::groups && index < count; ++index) sum += problem(index).flops();
  const double share = name() == "potrf"                                                         ? 1.0 / 6
                       : name() == "getrf"                                                       ? 1.0 / 3
                       : name().ends_with("rk") || name().starts_with("tr") || name() == "gemmt" ? 0.5
                                                                                                 : 1;
  return kind == Kind::groups ? sum : (type == 'c' || type == 'z' ? 8.0 : 2.0) * share * m * n * k * count;
}

Trial Trial::problem(int index) const {
  std::mt19937 random(seed + static_cast<unsigned>(index));
  Trial one = *this;
  one.kind = Kind::gemm;
  one.count = 1;
  for (int* size : {&one.m, &one.n, &one.k}) *size = log_uniform(3, *size, random);
  return one;
}

std::string Trial::text() const {
  const std::string more = kind == Kind::gemm     ? ""
                           : kind == Kind::level2 ? std::string{' ', uplo}
                           : kind == Kind::level3 ? std::string{' ', side, uplo, diag}
                                                  : fmt::format(" x{}", count);
  return fmt::format("{} {}{}{} {}x{}x{} pad {} offset {} beta {}", type, trans_a, trans_b, more, m, n, k,
                     padding, misalignment, beta);
}

Trial draw_trial(std::string_view class_name, std::mt19937& random) {
  Trial trial;
  trial.type = pick("ssssddddcz", random);
  draw_transposes(trial, random);
  const auto sizes = draw_sizes(class_name, random);
  trial.m = sizes[0];
  trial.n = sizes[1];
  trial.k = sizes[2];
  trial.padding = random() % 2 == 0 ? 0 : 1 + static_cast<int>(random() % 16);
  trial.misalignment = random() % 2 == 0 ? 0 : 16;
  trial.beta = static_cast<int>(random() % 2);
  trial.seed = static_cast<unsigned>(random());
  const auto other = std::ranges::find(other_classes, class_name);
  if (other == other_classes.end()) return trial;
  const bool is_level3 = other < std::ranges::find(other_classes, "batch");
  const bool is_level2 = class_name.ends_with("mv");
  if (is_level3 || is_level2 || class_name.ends_with("trf"))
    std::ranges::copy(class_name, (trial.routine = {}).begin());
  is_level3   ? make_level3(trial, random)
  : is_level2 ? make_level2(trial, random)
              : make_batch(trial, class_name, random);
  return trial;
}

}  // namespace weft::race
