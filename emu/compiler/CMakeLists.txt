# warpsan-lower turns clang's bitcode for the two sides of a file into one checked object file. It is a library of named
# passes, which pipeline/passes.cpp lists in order. A folder may include only those above it here:
#
#   ir          what every pass uses: typed calls, marks, LLVM's own passes, options and failure
#   analysis    questions about the IR that more than one pass asks
#   records     the records of emu/abi/records.h, and the symbols that tie the two sides together
#   ptx         inline PTX to plain IR
#   retarget    a GPU's module to one that means the same on the CPU
#   defer       leaving kernels for their first launch, and taking them up again
#   instrument  marking accesses, inlining, and turning the marks into checks
#   elide       removing checks, or making them cheaper
#   schedule    where a lane yields, and how control passes between lanes
#   vectorise   the form of a kernel that runs a warp at a time
#   debug       what -G adds
#   host        the host side
#   pipeline    the table of passes, and main
#
# Each target is one translation unit, and reading LLVM's headers takes about ten seconds for each. So a target holds
# several consecutive folders, and links only the targets above it.

execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_include_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE llvm_library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(warpsan_llvm INTERFACE)
target_include_directories(warpsan_llvm SYSTEM INTERFACE ${llvm_include_dir})
target_link_libraries(warpsan_llvm INTERFACE ${llvm_library})
# The passes spend their time inside libLLVM, so optimising them only lengthens the build.
target_compile_options(warpsan_llvm INTERFACE -O1)

add_library(warpsan_compiler_base STATIC
  ir/callees.cpp ir/device_code.cpp ir/failure.cpp ir/llvm_passes.cpp ir/marks.cpp ir/names.cpp ir/notes.cpp
  analysis/affine_recurrences.cpp analysis/long_strides.cpp analysis/reach.cpp
  analysis/resource_limits.cpp analysis/subscripts.cpp
  records/binding.cpp records/functors.cpp records/record_builder.cpp records/stamp.cpp records/tables.cpp
  records/variables.cpp)
target_link_libraries(warpsan_compiler_base PRIVATE warpsan_abi_hash warpsan_llvm warpsan_support)

add_library(warpsan_ptx STATIC
  ptx/asynchronous.cpp ptx/builtin_variables.cpp ptx/bulk_copies.cpp ptx/clusters.cpp ptx/collective.cpp ptx/warpgroups.cpp
  ptx/emitter.cpp ptx/floating.cpp ptx/integer.cpp ptx/memory.cpp
  ptx/packed_conversions.cpp ptx/parser.cpp ptx/translate.cpp)
target_link_libraries(warpsan_ptx PRIVATE warpsan_llvm warpsan_compiler_base)

add_library(warpsan_compiler_passes STATIC
  retarget/float_functions.cpp retarget/floating_point.cpp retarget/gpu_semantics.cpp retarget/narrow_floats.cpp
  retarget/retarget.cpp retarget/shared_constants.cpp
  defer/deferral.cpp defer/function_arguments.cpp defer/lean_debug_info.cpp
  instrument/accesses.cpp instrument/accumulators.cpp instrument/asynchronous_builtins.cpp instrument/builtins.cpp
  instrument/collectives.cpp instrument/inliner.cpp instrument/instrumenter.cpp
  instrument/locals.cpp instrument/mark_accesses.cpp instrument/origins.cpp instrument/provenance.cpp
  instrument/runtime_calls.cpp instrument/unset_locals.cpp instrument/value_shadow.cpp
  instrument/byte_moves.cpp instrument/memory_origins.cpp
  instrument/causes.cpp instrument/non_coherent_reads.cpp instrument/summaries.cpp
  elide/early_waits.cpp elide/idle_blocks.cpp elide/met_requirements.cpp elide/origin_merges.cpp elide/strided_reads.cpp
  elide/write_sets.cpp
  schedule/fibers.cpp schedule/long_blocks.cpp schedule/work_item_loop.cpp schedule/yields.cpp
  debug/float_flow.cpp debug/float_operations.cpp debug/floats.cpp debug/hooks.cpp debug/locations.cpp
  debug/parameter_flow.cpp debug/small_floats.cpp debug/source_types.cpp debug/source_variables.cpp
  debug/value_layouts.cpp
  host/address_bounds.cpp host/child_kernels.cpp host/host_accesses.cpp host/launchers.cpp host/library_folding.cpp
  host/locals.cpp host/loop_versioning.cpp host/escapes.cpp host/shifted_pointers.cpp host/watched_code.cpp)
target_link_libraries(warpsan_compiler_passes PRIVATE warpsan_llvm warpsan_compiler_base)

add_library(warpsan_vectorise STATIC
  vectorise/address_patterns.cpp vectorise/address_splitting.cpp vectorise/bit_string.cpp vectorise/block_order.cpp
  vectorise/control_flow.cpp vectorise/divergence.cpp vectorise/interleaving.cpp vectorise/lane_loops.cpp
  vectorise/libmvec.cpp vectorise/read_runs.cpp vectorise/vectorise.cpp vectorise/warp_accesses.cpp
  vectorise/warp_calls.cpp vectorise/warp_frame.cpp vectorise/warp_locals.cpp vectorise/warp_markers.cpp
  vectorise/whole_accesses.cpp vectorise/wide_values.cpp)
target_link_libraries(warpsan_vectorise PRIVATE warpsan_llvm warpsan_compiler_base)

add_executable(warpsan-lower pipeline/main.cpp pipeline/passes.cpp)
set_target_properties(warpsan-lower PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPSAN_PARTS_DIR})
target_link_libraries(warpsan-lower
  PRIVATE warpsan_compiler_passes warpsan_vectorise warpsan_ptx warpsan_compiler_base warpsan_llvm warpsan_support)
