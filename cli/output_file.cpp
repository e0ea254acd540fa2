#include "cli/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <set>
#include <system_error>

#include "model/error.hpp"

namespace weft::cli {

namespace fs = std::filesystem;

void OutputFile::check_all(std::initializer_list<std::string> paths) {
  std::set<fs::path> targets;
  for (const std::string& path : paths) {
    if (path.empty() || targets.insert(fs::absolute(OutputFile(path).target_).lexically_normal()).second)
      continue;
    throw InputError("{}: named for two outputs; give each a file of its own", path);
  }
}

OutputFile::OutputFile(const std::string& path) : name_(path) {
  std::error_code error;
  // Write through a link, not over it, even if what it names does not exist yet.
  const fs::path link = fs::read_symlink(path, error);
  target_ = fs::weakly_canonical(error ? fs::path(path) : fs::path(path).parent_path() / link, error);
  const fs::file_status old = fs::status(path, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    throw InputError("{}: not a regular file; name a file to write", path);
  }
  temporary_ = fmt::format("{}/.weft-{}.part", fs::absolute(target_, error).parent_path().string(), getpid());
  const bool writable = !target_.empty() && (!fs::exists(old) || access(path.c_str(), W_OK) == 0);
  if (writable) descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    throw InputError("{}: cannot write it ({}); name a file that you may write, in a folder that exists",
                     path, std::generic_category().message(errno));
  }
  if (fs::exists(old)) fchmod(descriptor_, static_cast<mode_t>(old.permissions()));
}

OutputFile::~OutputFile() {
  close(descriptor_);
  unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail();
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), name_ + ": left as it was, because writing failed");
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace weft::cli
