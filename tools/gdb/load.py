"""Loads warpsan's gdb extension: gdb -x load.py PROGRAM, with WARPSAN_OPTIONS=debugger."""
import importlib
import os
import sys

sys.dont_write_bytecode = True  # an installation is not ours to write in
sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
importlib.import_module("warpsan_gdb.commands").install()
