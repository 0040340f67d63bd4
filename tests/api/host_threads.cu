// What orders host threads, and what does not.
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "turns.cuh"

bool fixed;

void expect(bool condition) {
  if (!condition) abort();
}

// Runs `earlier` on another thread, and then `later` on this one, with no happens-before between them.
template <class Earlier, class Later>
void in_turn(Cell& cell, Earlier earlier, Later later) {
  const int turn = cell.turns + 1;
  std::jthread other([&] {
    earlier();
    cell.pass();
  });
  cell.await(turn);
  later();
}

void holders_of_a_shared_lock() {
  Cell cell;
  std::shared_mutex mutex;
  in_turn(cell, [&] { std::shared_lock lock(mutex); WRITE(cell); }, [&] {
    fixed ? mutex.lock() : mutex.lock_shared();
    WRITE(cell);  // fault: race
    fixed ? mutex.unlock() : mutex.unlock_shared();
  });
  in_turn(cell, [&] { std::unique_lock lock(mutex); WRITE(cell); }, [&] { std::shared_lock lock(mutex); WRITE(cell); });
}

template <class Mutex, class Write>
void a_new_lock_at_an_old_address(Write write) {
  Cell cell;
  Mutex mutex;
  in_turn(cell, [&] { std::unique_lock lock(mutex); WRITE(cell); }, [&] {
    if (!fixed) std::construct_at(&mutex);
    for (int i = 0; i < 2; ++i) std::unique_lock{mutex};
    write(cell);
  });
}

void new_locks_at_old_addresses() {
  a_new_lock_at_an_old_address<std::mutex>([](Cell& cell) { WRITE(cell); });         // fault: race
  a_new_lock_at_an_old_address<std::shared_mutex>([](Cell& cell) { WRITE(cell); });  // fault: race
}

void a_failed_try() {
  Cell cell;
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const auto post = [&] {
    WRITE(cell);
    sem_post(&semaphore);
    if (!fixed) sem_wait(&semaphore);
  };
  in_turn(cell, post, [&] {
    const timespec past = {};
    expect((sem_trywait(&semaphore) == 0) == fixed && sem_timedwait(&semaphore, &past) != 0);
    WRITE(cell);  // fault: race
  });
}

void one_phase_of_a_barrier() {
  Cell cell;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  std::jthread other([&] {
    pthread_barrier_wait(&barrier);
    WRITE(cell);
    pthread_barrier_wait(&barrier);
  });
  pthread_barrier_wait(&barrier);
  if (!fixed) WRITE(cell);  // fault: race
  pthread_barrier_wait(&barrier);
  WRITE(cell);
}

void another_pipe() {
  Cell cell;
  int written[2], other[2];
  char byte = 0;
  expect(pipe(written) == 0 && pipe(other) == 0 && write(other[1], &byte, 1) == 1);
  in_turn(cell, [&] { WRITE(cell); expect(write(written[1], &byte, 1) == 1); }, [&] {
    expect(read(fixed ? written[0] : other[0], &byte, 1) == 1);
    WRITE(cell);  // fault: race
  });
}

// This is always legal.
void channels() {
  Cell cell;
  int ends[2], sockets[2];
  char byte = 0;
  eventfd_t count;
  const int counter = eventfd(0, 0);
  expect(pipe(ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  in_turn(cell, [&] { WRITE(cell); send(sockets[0], &byte, 1, 0); }, [&] { recv(sockets[1], &byte, 1, 0); WRITE(cell); });
  in_turn(cell, [&] { WRITE(cell); eventfd_write(counter, 1); }, [&] { eventfd_read(counter, &count); WRITE(cell); });
  pollfd readable = {counter, POLLIN, 0};
  in_turn(cell, [&] { WRITE(cell); eventfd_write(counter, 1); }, [&] { poll(&readable, 1, -1); WRITE(cell); });
  in_turn(cell, [&] { WRITE(cell); close(ends[1]); }, [&] { expect(read(ends[0], &byte, 1) == 0); WRITE(cell); });
}

int main(int argc, char**) {
  fixed = argc > 1;
  for (void (*scene)() : {holders_of_a_shared_lock, new_locks_at_old_addresses, a_failed_try, one_phase_of_a_barrier,
                          another_pipe, channels}) {
    scene();
  }
}
