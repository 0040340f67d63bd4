add_subdirectory(warpsan)
add_subdirectory(toolkit)
add_subdirectory(packaging)
