"""Loads warpsan's gdb extension: gdb -x load.py PROGRAM, for a program that was built with -G -g."""
import importlib
import os
import sys

import gdb

sys.dont_write_bytecode = True  # an installation is not ours to write in
sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
importlib.import_module("warpsan_gdb.commands").install()
options = os.environ.get("WARPSAN_OPTIONS", "")
if "debugger" not in options:
    gdb.execute(f"set environment WARPSAN_OPTIONS {options} debugger no-progress")
