// The other file of host_pointers.cu.
int* remembered = nullptr;

void remember(int* data) { remembered = data; }

void clear_if(bool wanted, int* data, int count) {
  for (int i = 0; wanted && i < count; ++i) data[i] = 0;
}
