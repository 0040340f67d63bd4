# One process, so that each program is compiled once. The system's Python has the packages that drive the browsers.
add_test(NAME trace.queries COMMAND /usr/bin/python3 -B -m unittest discover -p *_test.py
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(trace.queries PROPERTIES ENVIRONMENT WARPSAN=$<TARGET_FILE:warpsan>)
