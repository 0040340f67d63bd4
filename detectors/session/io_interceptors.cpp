// Reads and writes of pipes, sockets and event counters, wrapped to learn how host threads order each other. What a
// thread did before it wrote to such a *channel*, or closed it, happens before a read or poll that succeeds later.
//
// WHAT IT MISSES
//   - Races between threads that use different sockets, unless socketpair() made them: all others are one channel.
// And it sees no order through stdio, a duplicate of an event counter's descriptor, or epoll without a read.
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "detectors/session/interception.h"

namespace warpsan::session {
namespace {

// Its address names its clock.
struct Channel {
  bool is_own = false;  // this process made both of its ends
};

// The type of file, and its inode. All event counters have one inode, so there the descriptor takes its place.
using ChannelKey = std::pair<mode_t, ino_t>;

struct Channels {
  SpinLock lock;
  std::map<ChannelKey, Channel*> known;  // never freed, since a blocked thread may hold one
  Channel other_sockets;
};

constexpr mode_t kCounterType = 0;

// The program may look at errno after a call that succeeded, and may write to a pipe from a signal handler.
class Undisturbed {
 public:
  Undisturbed() = default;
  ~Undisturbed() {
    errno = saved_errno_;
    is_inside = is_nested;
  }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;

  const bool is_nested = std::exchange(is_inside, true);

 private:
  static inline constinit thread_local bool is_inside = false;
  int saved_errno_ = errno;
};

std::optional<ChannelKey> key_of(int descriptor) {
  struct stat status{};
  if (descriptor <= STDERR_FILENO || fstat(descriptor, &status) != 0) return std::nullopt;
  const mode_t type = status.st_mode & S_IFMT;
  if (type == S_IFIFO || type == S_IFSOCK) return ChannelKey(type, status.st_ino);
  return ChannelKey(kCounterType, descriptor);
}

// Null for a file, and for the standard streams.
Channel* channel_of(int descriptor) {
  const std::optional<ChannelKey> key = key_of(descriptor);
  if (!key) return nullptr;
  auto& all = immortal<Channels>();
  const std::scoped_lock guard(all.lock);
  if (const auto found = all.known.find(*key); found != all.known.end()) return found->second;
  if (key->first == S_IFIFO) return all.known[*key] = new Channel();
  return key->first == S_IFSOCK ? &all.other_sockets : nullptr;
}

void add_channel(std::span<const int> descriptors) {
  const Undisturbed undisturbed;
  auto* channel = new Channel{.is_own = true};
  auto& all = immortal<Channels>();
  for (const int descriptor : descriptors) {
    const std::optional<ChannelKey> key = key_of(descriptor);
    const std::scoped_lock guard(all.lock);
    if (key) all.known[*key] = channel;
  }
}

// The descriptor may next be a file's.
void forget_counter(int descriptor) {
  const Undisturbed undisturbed;
  if (undisturbed.is_nested) return;
  auto& all = immortal<Channels>();
  const std::scoped_lock guard(all.lock);
  all.known.erase({kCounterType, descriptor});
}

void release_into(int descriptor) {
  const Undisturbed undisturbed;
  if (const Channel* channel = undisturbed.is_nested ? nullptr : channel_of(descriptor))
    detect::release_through(channel);
}

void acquire_from(int descriptor) {
  const Undisturbed undisturbed;
  if (const Channel* channel = undisturbed.is_nested ? nullptr : channel_of(descriptor))
    detect::acquire_through(channel);
}

// Whether only a thread of this process can end a wait for the descriptor.
bool is_private(int descriptor) {
  const Undisturbed undisturbed;
  const Channel* channel = undisturbed.is_nested ? nullptr : channel_of(descriptor);
  siginfo_t child{};
  return channel != nullptr && channel->is_own && waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0;
}

// The exit handlers write from signal handlers, where the dynamic linker cannot be asked.
[[gnu::constructor]] void prepare_io_interceptors() {
  WARPSAN_NEXT(write);
  // A child shares the channels with its parent, and another thread may have held the lock.
  pthread_atfork(nullptr, nullptr, [] { std::construct_at(&immortal<Channels>()); });
}

}  // namespace
}  // namespace warpsan::session

using namespace warpsan::session;

#define WARPSAN_SENDS(Result, name, parameters, arguments) \
  Result name parameters {                                 \
    WARPSAN_WRAP(name);                                    \
    if (watched) release_into(descriptor);                 \
    return real arguments;                                 \
  }

#define WARPSAN_RECEIVES(Result, name, parameters, arguments) \
  Result name parameters {                                    \
    WARPSAN_WRAP(name);                                       \
    const Blocked blocked(watched&& is_private(descriptor));  \
    const Result result = real arguments;                     \
    if (watched && result >= 0) acquire_from(descriptor);     \
    return result;                                            \
  }

#define WARPSAN_CONNECTS(name, parameters, arguments)               \
  int name parameters noexcept {                                    \
    WARPSAN_WRAP(name);                                             \
    const int result = real arguments;                              \
    if (result == 0 && !is_runtime(caller)) add_channel({ends, 2}); \
    return result;                                                  \
  }

extern "C" {

WARPSAN_CONNECTS(pipe, (int ends[2]), (ends))
WARPSAN_CONNECTS(pipe2, (int ends[2], int flags), (ends, flags))
WARPSAN_CONNECTS(socketpair, (int domain, int type, int protocol, int ends[2]), (domain, type, protocol, ends))

int eventfd(unsigned count, int flags) noexcept {
  const int descriptor = WARPSAN_NEXT(eventfd)(count, flags);
  if (descriptor >= 0) add_channel({&descriptor, 1});
  return descriptor;
}

WARPSAN_SENDS(ssize_t, write, (int descriptor, const void* data, size_t size), (descriptor, data, size))
WARPSAN_SENDS(ssize_t, writev, (int descriptor, const iovec* parts, int count), (descriptor, parts, count))
WARPSAN_SENDS(ssize_t, send, (int descriptor, const void* data, size_t size, int flags),
              (descriptor, data, size, flags))
WARPSAN_SENDS(ssize_t, sendto,
              (int descriptor, const void* data, size_t size, int flags, const sockaddr* to, socklen_t length),
              (descriptor, data, size, flags, to, length))
WARPSAN_SENDS(ssize_t, sendmsg, (int descriptor, const msghdr* message, int flags), (descriptor, message, flags))
WARPSAN_SENDS(int, eventfd_write, (int descriptor, eventfd_t value), (descriptor, value))
WARPSAN_SENDS(int, shutdown, (int descriptor, int how) noexcept, (descriptor, how))

WARPSAN_RECEIVES(ssize_t, read, (int descriptor, void* data, size_t size), (descriptor, data, size))
WARPSAN_RECEIVES(ssize_t, readv, (int descriptor, const iovec* parts, int count), (descriptor, parts, count))
WARPSAN_RECEIVES(ssize_t, recv, (int descriptor, void* data, size_t size, int flags), (descriptor, data, size, flags))
WARPSAN_RECEIVES(ssize_t, recvfrom,
                 (int descriptor, void* data, size_t size, int flags, sockaddr* from, socklen_t* length),
                 (descriptor, data, size, flags, from, length))
WARPSAN_RECEIVES(ssize_t, recvmsg, (int descriptor, msghdr* message, int flags), (descriptor, message, flags))
WARPSAN_RECEIVES(int, eventfd_read, (int descriptor, eventfd_t* value), (descriptor, value))
// What _FORTIFY_SOURCE makes of read() and recv().
WARPSAN_RECEIVES(ssize_t, __read_chk, (int descriptor, void* data, size_t size, size_t room),
                 (descriptor, data, size, room))
WARPSAN_RECEIVES(ssize_t, __recv_chk, (int descriptor, void* data, size_t size, size_t room, int flags),
                 (descriptor, data, size, room, flags))

int close(int descriptor) {
  WARPSAN_WRAP(close);
  if (watched) release_into(descriptor);
  if (!is_runtime(caller)) forget_counter(descriptor);
  return real(descriptor);
}

int poll(pollfd* entries, nfds_t count, int milliseconds) {
  WARPSAN_WRAP(poll);
  const std::span<const pollfd> polled(entries, count);
  const Blocked blocked(watched && milliseconds < 0 && std::ranges::all_of(polled, is_private, &pollfd::fd));
  const int ready = real(entries, count, milliseconds);
  if (!watched || ready <= 0) return ready;
  for (const pollfd& entry : polled) {
    if ((entry.revents & (POLLIN | POLLHUP)) != 0) acquire_from(entry.fd);
  }
  return ready;
}

int select(int limit, fd_set* readable, fd_set* writable, fd_set* exceptional, timeval* timeout) {
  WARPSAN_WRAP(select);
  const int ready = real(limit, readable, writable, exceptional, timeout);
  if (!watched || ready <= 0 || readable == nullptr) return ready;
  for (int descriptor = 0; descriptor < limit; ++descriptor) {
    if (FD_ISSET(descriptor, readable)) acquire_from(descriptor);
  }
  return ready;
}
}
