# Hashes everything that generated code and the runtime share, and writes the hash to CXX_OUTPUT and TEXT_OUTPUT.
#
# Whole files are hashed. A changed comment then costs users a needless rebuild, but no changed layout can be missed.
# Names are relative to ROOT, so that the hash does not depend on where the checkout is.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/folders.cmake)

# The source of the bitcode that is inlined into kernels, and the project's headers that it includes.
execute_process(COMMAND ${CLANG} -std=c++20 -I. -Iemu/include -Idetectors/include -MM -MT rule detectors/access/inlined.cpp
                WORKING_DIRECTORY ${ROOT} OUTPUT_VARIABLE rule COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \\\n]+" files "${rule}")
list(REMOVE_ITEM files rule:)
list(FILTER files EXCLUDE REGEX "^/")  # from CPATH
list(TRANSFORM files REPLACE "^\\./" "")

foreach(folder IN LISTS WARPSAN_ABI_FOLDERS)
  file(GLOB_RECURSE found RELATIVE ${ROOT} ${ROOT}/${folder}/*)
  list(APPEND files ${found})
endforeach()
list(FILTER files EXCLUDE REGEX "/[.#]|~$")  # editors' own files
list(REMOVE_DUPLICATES files)
list(SORT files)

foreach(name IN LISTS files)
  file(SHA256 ${ROOT}/${name} digest)
  string(APPEND manifest "${digest} ${name}\n")
endforeach()
string(SHA256 hash "${manifest}")
string(SUBSTRING ${hash} 0 16 hash)

string(REGEX REPLACE "." "'\\0', " digits ${hash})
file(CONFIGURE OUTPUT ${TEXT_OUTPUT} CONTENT "${hash}\n")
file(CONFIGURE OUTPUT ${CXX_OUTPUT}
     CONTENT "#include \"emu/abi/stamp.h\"\n\nconst warpsan::abi::Hash warpsan::abi::kHash = {${digits}};\n")
