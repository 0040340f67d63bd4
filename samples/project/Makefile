# The same project for Make. Run 'make test'.
CUDA_HOME ?= /usr/local/cuda
NVCC ?= nvcc
NVCCFLAGS = -std=c++17 -O2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -Iinclude -MMD -MP
CXXFLAGS = -std=c++17 -O2 -Wall -Iinclude -I"$(CUDA_HOME)/include" -MMD -MP

out/imaging_test: out/imaging_test.o out/libfilters.a out/liblevels.so
	$(CXX) $< -Lout -lfilters -llevels -L"$(CUDA_HOME)/lib64" -lcudart -lgtest_main -lgtest -Wl,-rpath,'$$ORIGIN' -o $@

out/libfilters.a: out/blur.o out/edges.o out/filters_link.o out/device_image.o
	$(AR) rcs $@ $^

out/filters_link.o: out/blur.o out/edges.o
	$(NVCC) -arch=sm_90 -dlink $^ -o $@

out/liblevels.so: src/levels.cu | out
	$(NVCC) $(NVCCFLAGS) -shared -Xcompiler -fPIC $< -o $@

out/%.o: src/%.cu | out
	$(NVCC) $(NVCCFLAGS) -dc $< -o $@

vpath %.cpp src tests
out/%.o: %.cpp | out
	$(CXX) $(CXXFLAGS) -c $< -o $@

out:
	mkdir out

.PHONY: test
test: out/imaging_test
	$<

-include $(wildcard out/*.d)
