// The shapes of thread block clusters: what a kernel requires, what a launch asks for, and what the device allows.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

// These fail if the device would refuse the launch.
// For a launch that has no attributes yet.
void adopt_required_cluster_shape(emu::Launch& launch);
void set_cluster_shape(emu::Launch& launch, emu::Dim3 shape);
// For a launch that has all its attributes.
void require_cluster_shape_if_demanded(const emu::Launch& launch);

void get_cluster_attributes(const emu::Kernel& kernel, cudaFuncAttributes& attributes);
// Fails unless it is an attribute of clusters that a program may set.
void set_cluster_attribute(const emu::Kernel& kernel, cudaFuncAttribute attribute, int value);

}  // namespace warpsan::api
