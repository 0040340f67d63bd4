add_subdirectory(options)

# The life of a checked process. It needs no engine, so it can be tested alone.
add_library(warpsan_run OBJECT exit_handlers.cpp load_order.cpp run.cpp)
target_link_libraries(warpsan_run PUBLIC warpsan_options warpsan_log Threads::Threads ${CMAKE_DL_LIBS})
# Its exit and signal handlers must outlive a dlclose().
target_link_options(warpsan_run INTERFACE LINKER:-z,nodelete)
target_link_libraries(warpsan_runtime PRIVATE warpsan_run)

warpsan_runtime_part(warpsan_session
  SOURCES early_stops.cpp heap_interceptors.cpp hooks.cpp interceptors.cpp io_interceptors.cpp library_assertions.cpp live_findings.cpp
          long_runs.cpp openmp_tool.cpp timer.cpp progress.cpp released_symbols.cpp session.cpp stale_code.cpp
  USES warpsan_abi_hash warpsan_run warpsan_access warpsan_sync warpsan_failures warpsan_contracts warpsan_trace
       warpsan_debug warpsan_access_patterns)
# An interceptor tells the runtime's own calls by its return address, so it must not be inlined into them.
set_source_files_properties(heap_interceptors.cpp interceptors.cpp io_interceptors.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The runtime must use whichever allocator the process does, even where that is not the one that it wraps.
foreach(function malloc calloc realloc free aligned_alloc memalign posix_memalign valloc malloc_usable_size)
  target_link_options(warpsan_runtime PRIVATE LINKER:--export-dynamic-symbol=${function})
endforeach()
# Its aliases give way to the runtime's own definitions only if those are in another file.
set_source_files_properties(released_symbols.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
