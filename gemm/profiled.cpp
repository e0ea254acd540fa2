#include "gemm/profiled.hpp"

#include <cstdio>
#include <cstdlib>

#include "gemm/host.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

/// It is never freed, because a program may multiply while it exits.
const Profile* load_profile(std::string_view kernel) {
  const char* const path = std::getenv("WEFT_PROFILE");
  if (path == nullptr || *path == '\0') return nullptr;
  try {
    Profile profile = read_profile(path);
    if (profile.cpu == cpu_name(kernel)) return new Profile(std::move(profile));
    throw InputError("{}: it was tuned on another CPU or kernel; run 'weft tune host' here", path);
  } catch (const InputError& error) {
    std::fprintf(stderr, "weft: WEFT_PROFILE is not used: %s\n", printable(error.what()).c_str());
    return nullptr;
  }
}

char storage_of(Index row_stride, Index col_stride) {
  return row_stride == 1 ? 'c' : col_stride == 1 ? 'r' : 's';
}

}  // namespace

std::string cpu_name(std::string_view kernel) {
  const HostCaches& caches = host_caches();
  return trimmed(fmt::format("{} {}/{}/{} {}", kernel, caches.l1.bytes, caches.l2.bytes, caches.last.bytes,
                             caches.model.data()));
}

Profile::Case case_of(const ProductLayout& layout, const KernelTraits& kernel) {
  return {dtype_with(kernel.element_bytes / kernel.parts, kernel.parts),
          {storage_of(layout.a.across, layout.a.along), storage_of(layout.b.along, layout.b.across),
           storage_of(layout.c.across, layout.c.along)},
          layout.shape};
}

const PlanRequest& as_profiled(const PlanRequest& request, const ProductLayout& layout,
                               const KernelTraits& kernel, std::string_view kernel_name) {
  if (layout.converted || kernel.slowness != 1) return request;  // only BLAS's types are tuned
  static const Profile* const profile = load_profile(kernel_name);
  if (profile == nullptr || request != PlanRequest{} || layout.shape.multiply_adds() == 0) return request;
  const Profile::Entry* const entry = profile->find(case_of(layout, kernel));
  if (entry == nullptr) return request;
  // The vectors run down the operand that lies as C does, and it can stay in place only if it is contiguous.
  const ProductLayout oriented = layout.lies_by_rows() ? layout.transposed() : layout;
  const bool suits = !kernel.only_own_panels && (entry->request.pack->a || oriented.a.across == 1);
  return suits ? entry->request : request;
}

}  // namespace weft
