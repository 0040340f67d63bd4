find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(folder ${PROJECT_SOURCE_DIR}/samples)
file(GLOB samples CONFIGURE_DEPENDS ${folder}/faults/*.cu ${folder}/kernels/*.cu)
foreach(sample IN LISTS samples)
  cmake_path(GET sample STEM name)
  add_test(NAME samples.${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_sample.py $<TARGET_FILE:warpsan> ${sample})
endforeach()
