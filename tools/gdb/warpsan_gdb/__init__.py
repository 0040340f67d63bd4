"""Warp-level debugging of programs that warpsan built. docs/debugging.md describes the commands."""
