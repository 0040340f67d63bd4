warpsan_command_part(warpsan_common
  SOURCES files.cpp installation.cpp process.cpp terminal.cpp words.cpp
  USES warpsan_support)
