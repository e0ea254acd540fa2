// The profile that the WEFT_PROFILE environment variable names, and the plans that it gives.
#pragma once

#include "gemm/traits.hpp"
#include "model/profile.hpp"

namespace weft {

/// This CPU, its caches and a kernel, as a profile names them.
std::string cpu_name(std::string_view kernel);

Profile::Case case_of(const ProductLayout& layout, const KernelTraits& kernel);

/// The profile's plan, if `request` is empty and the profile has one for such a product. Otherwise `request`.
/// A profile that is damaged, or is another CPU's, is passed over with one line on standard error.
const PlanRequest& as_profiled(const PlanRequest& request, const ProductLayout& layout,
                               const KernelTraits& kernel, std::string_view kernel_name);

}  // namespace weft
