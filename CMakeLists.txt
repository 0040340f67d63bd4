cmake_minimum_required(VERSION 3.25)

# Part of the runtime is inlined into kernels, so one compiler must build both.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-19)
  set(CMAKE_CXX_COMPILER clang++-19)
endif()
project(warpsan VERSION 0.1.0 LANGUAGES C CXX)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "warpsan is built with clang. Run tools/build, or pass -DCMAKE_CXX_COMPILER=clang++-19.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Most of the cost of compiling or linting a file is its headers, so each target is one translation unit.
# Names in unnamed namespaces must therefore be unique within a target.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target's sources together")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(WARPSAN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPSAN_WERROR "Treat compiler warnings as errors" ON)
option(WARPSAN_SANITIZE "Check warpsan itself with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

# The build tree has the shape of an installation, so the command finds its parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(WARPSAN_PARTS_DIR ${PROJECT_BINARY_DIR}/lib/warpsan)
file(MAKE_DIRECTORY ${WARPSAN_PARTS_DIR})

find_package(Threads REQUIRED)
# Kernels switch fibers themselves, and find the switch in the runtime.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_program(WARPSAN_CLANG clang++-19 REQUIRED)
find_program(WARPSAN_LLVM_CONFIG llvm-config-19 REQUIRED)

# Findings and records are built with designated initialisers that leave most fields empty.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${WARPSAN_WERROR}>:-Werror>)
if(WARPSAN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -gline-tables-only)
  add_compile_definitions(WARPSAN_DEBUG_CHECKS)
  set(runtime_link_flags -fsanitize=address,undefined)
  add_link_options(${runtime_link_flags})
endif()
# What a program needs in order to link this build's runtime. The command passes the file to clang.
file(CONFIGURE OUTPUT ${WARPSAN_PARTS_DIR}/link_flags CONTENT "${runtime_link_flags}\n")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/emu/include ${PROJECT_SOURCE_DIR}/detectors/include)

# The runtime that checked programs link. Each folder adds its objects to it.
add_library(warpsan_runtime SHARED)
set_target_properties(warpsan_runtime PROPERTIES OUTPUT_NAME warpsan LINKER_LANGUAGE CXX)
target_link_options(warpsan_runtime PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,now)

# A folder of the runtime. USES names the folders that it includes, which tools/lint holds to the floor plan.
function(warpsan_runtime_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;USES")
  add_library(${name} OBJECT ${part_SOURCES})
  target_link_libraries(${name} PUBLIC ${part_USES})
  target_compile_options(${name} PRIVATE -fno-semantic-interposition -fno-plt -ftls-model=initial-exec)
  target_link_libraries(warpsan_runtime PRIVATE ${name})
endfunction()

add_subdirectory(emu)
add_subdirectory(detectors)
add_subdirectory(thrust_shim)
add_subdirectory(tools)

if(WARPSAN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
