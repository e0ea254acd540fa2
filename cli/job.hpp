// The processes that run one command: this one alone, or the ranks that mpirun started.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "model/error.hpp"
#include "model/index.hpp"

namespace weft {
class Ranks;
}

namespace weft::cli {

/// This one is alone. The functions that combine values are collective.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  static const Job& alone() {
    static const Job job;
    return job;
  }

  /// Null if alone.
  virtual Ranks* ranks() const { return nullptr; }
  virtual Index size() const { return 1; }
  virtual Index rank() const { return 0; }
  virtual Index on_this_host() const { return 1; }

  /// The CPUs that are this process's to use, if it must share the host's.
  virtual std::optional<Index> own_cpus() const { return {}; }

  virtual void sum(std::span<double> /*values*/) const {}
  virtual std::uint64_t sum(std::uint64_t value) const { return value; }
  virtual double max(double value) const { return value; }

  /// Joins the bytes of all, each of which is set by one process at most.
  virtual void merge(std::span<std::byte> /*bytes*/) const {}

  /// The text of the first process that has any.
  virtual std::string first(const std::string& text) const { return text; }

  // Not collective: lines for the first process, which takes those that have come.
  virtual void send_to_first(const std::string& /*line*/) const {}
  virtual std::optional<std::string> receive() const { return {}; }

  /// Throws InputError in all, unless all have the same text.
  void require_same(const std::string& text) const {
    const bool same = first("=" + text) == "=" + text;
    together([&] {
      if (!same)
        throw InputError("its options or files differ from the first rank's; give all ranks the same");
    });
  }

  /// Runs `action`, which is not collective. If it throws InputError in any process, all throw that.
  virtual void together(const std::function<void()>& action) const { action(); }

  /// Says why the command has failed, once. If the others cannot know, it ends them all with `status`.
  virtual void fail(int /*status*/, const std::string& why) const {
    std::fprintf(stderr, "weft: %s\n", why.c_str());
  }
};

}  // namespace weft::cli
