include(CMakePackageConfigHelpers)
set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/warpsan)
configure_file(warpsanConfig.cmake ${package_folder}/warpsanConfig.cmake COPYONLY)
write_basic_package_version_file(${package_folder}/warpsanConfigVersion.cmake COMPATIBILITY SameMinorVersion)

# The command writes its own manual page and completions, so they cannot fall behind its options.
set(share ${PROJECT_BINARY_DIR}/share)
set(manual ${share}/man/man1/warpsan.1)
set(bash_completion ${share}/bash-completion/completions/warpsan)
set(zsh_completion ${share}/zsh/vendor-completions/_warpsan)
file(MAKE_DIRECTORY ${share}/man/man1 ${share}/bash-completion/completions ${share}/zsh/vendor-completions)
add_custom_command(OUTPUT ${manual} ${bash_completion} ${zsh_completion}
  COMMAND warpsan help --man > ${manual}
  COMMAND warpsan completion bash > ${bash_completion}
  COMMAND warpsan completion zsh > ${zsh_completion}
  DEPENDS warpsan VERBATIM)
add_custom_target(warpsan_manual ALL DEPENDS ${manual} ${bash_completion} ${zsh_completion})

# The folders are fixed, not GNUInstallDirs', because the command finds its parts relative to itself.
install(TARGETS warpsan warpsan_runtime RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
configure_file(install_parts.cmake.in install_parts.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_parts.cmake)
install(DIRECTORY ${package_folder} DESTINATION lib/cmake)
install(DIRECTORY ${share}/ DESTINATION share)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/samples DESTINATION share/doc/warpsan)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Race and fault checker for CUDA programs that needs no GPU")
  set(CPACK_PACKAGE_DESCRIPTION "warpsan runs unmodified CUDA and Thrust programs on the CPU and reports their faults.")
  set(CPACK_PACKAGE_CONTACT "The warpsan project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, libllvm19, lld-19, g++, libthrust-dev, libcub-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb, libomp-19-dev")
  include(CPack)
endif()
