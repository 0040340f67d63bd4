add_subdirectory(warpsan)
