# What generated code and the runtime share: the ABI proper, and the headers that programs compile.
set(WARPSAN_ABI_FOLDERS emu/abi emu/include detectors/include thrust_shim/include)
