// What OpenMP orders, and what it does not. Each region has two threads.
#include <omp.h>

#include "turns.cuh"

bool fixed;

void iterations() {
  Cell cell;
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 2; ++i) {
    cell.pass();
    cell.await(2 + i);
    if (fixed) {
#pragma omp critical
      WRITE(cell);
    } else {
      WRITE(cell);  // fault: race
    }
    cell.pass();
  }
}

void no_wait() {
  Cell cell;
#pragma omp parallel
  {
#pragma omp for schedule(static) nowait
    for (int i = 0; i < 2; ++i) {
      if (i == 0) WRITE(cell);
      cell.pass();
    }
    cell.await(2);
    if (fixed) {
#pragma omp barrier
    }
    if (omp_get_thread_num() == 1) WRITE(cell);  // fault: race
  }
}

void different_locks() {
  Cell cell;
  omp_lock_t locks[2];
  for (omp_lock_t& lock : locks) omp_init_lock(&lock);
#pragma omp parallel
  {
    omp_lock_t* lock = &locks[fixed ? 0 : omp_get_thread_num()];
    cell.await(omp_get_thread_num());
    omp_set_lock(lock);
    WRITE(cell);  // fault: race
    omp_unset_lock(lock);
    cell.pass();
  }
}

// The task's creator keeps busy, so the other thread must run it.
void a_task_and_its_creator() {
  Cell cell;
#pragma omp parallel
#pragma omp single
  {
    WRITE(cell);
#pragma omp task
    {
      WRITE(cell);
      cell.pass();
    }
    cell.await(1);
    if (fixed) {
#pragma omp taskwait
    }
    WRITE(cell);  // fault: race
  }
}

// The rest is always legal.
void regions_and_sections() {
  Cell cell;
  for (int round = 0; round < 20; ++round) {
    WRITE(cell);
#pragma omp parallel
    {
      if (omp_get_thread_num() == 1) WRITE(cell);
#pragma omp barrier
#pragma omp single
      WRITE(cell);
#pragma omp for ordered schedule(static, 1)
      for (int i = 0; i < 4; ++i) {
#pragma omp ordered
        WRITE(cell);
      }
#pragma omp for ordered(1) schedule(static, 1)
      for (int i = 0; i < 4; ++i) {
#pragma omp ordered depend(sink : i - 1)
        WRITE(cell);
#pragma omp ordered depend(source)
      }
      if (omp_get_thread_num() == 1) WRITE(cell);
    }
  }
}

void tasks() {
  Cell cell;
#pragma omp parallel
#pragma omp single
  {
    for (int round = 0; round < 20; ++round) {
#pragma omp task depend(out : cell)
      WRITE(cell);
#pragma omp task depend(in : cell)
      WRITE(cell);
    }
#pragma omp taskwait depend(inout : cell)
#pragma omp taskgroup
    {
#pragma omp task
#pragma omp task
      {
        WRITE(cell);
        cell.pass();
      }
      cell.await(1);
    }
    WRITE(cell);
#pragma omp task
    WRITE(cell);
  }
  WRITE(cell);
}

struct Sum {
  int value;
};
#pragma omp declare reduction(+ : Sum : omp_out.value += omp_in.value) initializer(omp_priv = Sum{0})

void reductions_in_managed_memory() {
  Sum* managed;
  cudaMallocManaged(&managed, sizeof(Sum));
  Sum& total = *managed = {0};
  for (const int threads : {1, 2, 8}) {
#pragma omp parallel for reduction(+ : total) num_threads(threads)
    for (int i = 0; i < 8; ++i) total.value += i;
  }
  if (total.value != 3 * 28) abort();
}

int main(int argc, char**) {
  fixed = argc > 1;
  omp_set_num_threads(2);
  for (void (*scene)() : {iterations, no_wait, different_locks, a_task_and_its_creator, regions_and_sections, tasks,
                          reductions_in_managed_memory}) {
    scene();
  }
}
