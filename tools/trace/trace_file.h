// An open trace: its small tables in memory, and its events on demand.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "detectors/report/outcome.h"
#include "detectors/trace/database.h"

namespace warpsan::trace {

using Id = std::int64_t;  // 0 stands for none

inline constexpr unsigned kLanes = 32;
inline constexpr unsigned kWarpgroupThreads = 4 * kLanes;

struct SourceFile {
  std::string path;
  std::string text;
};

struct Site {
  std::string kind;
  Id file = 0;
  std::int64_t line = 0;
  std::int64_t column = 0;
  std::string function;
  std::string expression;
  std::int64_t position = 0;
  std::string role;  // in a Thrust call

  [[nodiscard]] bool is_access() const { return kind == "read" || kind == "write" || kind == "atomic"; }
  [[nodiscard]] bool is_barrier() const { return kind.ends_with("barrier"); }
  // Whether its events have a SyncStep.
  [[nodiscard]] bool is_step() const;
  // One lane's event then stands for the warp.
  [[nodiscard]] bool is_for_whole_warp() const { return kind.starts_with("wgmma"); }
};

struct Object {
  std::string name;
  std::string space;
  std::int64_t size = 0;
  std::int64_t element_size = 0;
  std::vector<std::int64_t> extents;
  std::string allocator;
  Id site = 0;
};

struct Shape {
  std::array<std::int64_t, 3> size{1, 1, 1};

  [[nodiscard]] std::int64_t count() const { return size[0] * size[1] * size[2]; }
  // "(16,16,1)".
  [[nodiscard]] std::string text() const;
  // The coordinates of the one with this linear index.
  [[nodiscard]] std::string coordinates(std::int64_t index) const;
};

// A kernel's own name for an allocation.
struct Alias {
  std::string name;
  std::int64_t offset = 0;
  std::int64_t element_size = 0;
};

// Bytes of an object. `owner` is the block whose shared memory they are, if that is not the one at work.
struct Region {
  bool is_written = false;
  Id object = 0;
  std::int64_t offset = 0, width = 0, rows = 1, pitch = 0;
  std::optional<std::int64_t> owner;

  [[nodiscard]] bool overlaps(std::int64_t begin, std::int64_t end) const;
};

struct Operation {
  Id id = 0;
  std::string kind;
  std::string name;
  std::int64_t stream = 0;
  Id call = 0;
  Id site = 0;
  std::int64_t began = 0;
  std::optional<std::int64_t> ended;
  Id after_event = 0;
  std::int64_t bytes = 0;
  std::int64_t launch = 0;
  Shape grid, block, cluster;
  std::int64_t events = 0;
  std::int64_t dropped = 0;
  std::string detail;
  std::multimap<Id, Alias> aliases;  // by object
  std::vector<Region> transfers;     // of a copy or a fill

  [[nodiscard]] bool has_clusters() const { return cluster.count() > 1; }
  // "block (3,0,0)", followed by " (rank 1 of cluster (1,0,0))" if there are clusters.
  [[nodiscard]] std::string block_called(std::int64_t number) const;
};

struct Call {
  std::string algorithm;
  Id site = 0;
  std::int64_t began = 0;
  std::optional<std::int64_t> ended;
};

// A step of an mbarrier, of a cluster's barrier, or of asynchronous operations and their groups.
struct SyncStep {
  std::int64_t time = 0;
  std::optional<std::int64_t> phase, count, pending_arrivals;
  std::int64_t bytes = 0, pending_bytes = 0;
  bool ends_phase = false, never_passed = false;
  Id flight = 0;  // that it issues
};

// The first wait that covered a flight.
struct Landing {
  std::int64_t block = 0;
  unsigned thread = 0;
  Id site = 0, event = 0;
  std::int64_t time = 0;
};

// A bulk copy, an asynchronous store or a matrix product.
struct Flight {
  Id id = 0, operation = 0;
  std::int64_t block = 0;
  unsigned thread = 0;
  Id site = 0, event = 0;
  std::int64_t began = 0, bytes = 0;
  std::string shape;  // of a product
  Region barrier;     // with no object if it ends with a group
  std::int64_t phase = 0;
  std::vector<Region> operands;
  std::optional<Landing> source_read, landing;

  // The wait that covered it, or else the one that covered its reads.
  [[nodiscard]] const std::optional<Landing>& last_wait() const { return landing ? landing : source_read; }
};

struct Event {
  Id id = 0;
  Id operation = 0;
  std::int64_t block = 0;
  unsigned thread = 0;
  std::int64_t phase = 0;
  Id site = 0;
  Id object = 0;
  std::int64_t offset = 0;
  std::int64_t size = 0;
  std::string value;
  std::string result;
  std::uint32_t mask = 0;
  std::optional<unsigned> source;
  Id meeting = 0;
  std::optional<std::int64_t> owner, position;
  std::shared_ptr<const SyncStep> step;
};

class TraceFile {
 public:
  // Throws UsageError if the file is missing, not a trace, or newer than this build. Any member throws DatabaseError
  // when it meets damage.
  explicit TraceFile(const std::string& path);

  // `condition` is SQL about the events table, and is never the user's text.
  template <typename... Parameters>
  [[nodiscard]] Statement select_events(const std::string& condition, const Parameters&... parameters) const {
    return database.query("SELECT * FROM events WHERE " + condition, parameters...);
  }
  [[nodiscard]] Event event_in(const Statement& row) const;
  [[nodiscard]] std::vector<Event> read_events(Statement rows) const;

  [[nodiscard]] std::string setting(const std::string& key) const;
  // Empty if the program was killed before it could report.
  [[nodiscard]] std::optional<report::Outcome> report() const;

  [[nodiscard]] const Site& site(Id id) const;
  [[nodiscard]] const Object& object(Id id) const;
  [[nodiscard]] const Operation& operation(Id id) const;

  // "default" or "2", and its device unless that is the first.
  [[nodiscard]] const std::string& stream(Id id) const;
  // "file.cu:12", or "?".
  [[nodiscard]] std::string place(Id site) const;
  // The kernel, or the Thrust algorithm that it works for.
  [[nodiscard]] const std::string& title(const Operation& operation) const;
  // A variable's name, the launch's name for an allocation, or "#3".
  [[nodiscard]] std::string name_of(Id object, const Operation& launch, std::int64_t offset = 0) const;
  // "[3]" or "[0][2]", followed by "+4" inside an element.
  [[nodiscard]] std::string subscript(const Event& access) const;
  // The name and the subscript, and " of block (1,0,0)" in a peer's shared memory.
  [[nodiscard]] std::string element(const Event& access) const;
  // For an event with a SyncStep. A multicast issues several.
  [[nodiscard]] std::vector<const Flight*> flights_issued_by(const Event& issue) const;

  Database database;
  std::map<Id, SourceFile> files;
  std::map<Id, Site> sites;
  std::map<Id, Object> objects;
  std::map<Id, Operation> operations;
  std::map<Id, Call> calls;
  std::map<Id, std::string> streams;
  // A copy's or fill's reads and writes, as events of one thread. They and their sites have negative ids.
  std::map<Id, std::vector<Event>> transfer_events;
  std::map<Id, Flight> flights;
  std::multimap<Id, Id> flights_by_event;  // that each event issues or covers

 private:
  void load_operations();
  void load_transfers();
  void load_flights();

  mutable Statement step_of_event_;
};

// From the columns role, object, offset, width, rows and pitch.
Region region_in(const Statement& row, int column);

// A byte offset as indices into an array of these extents, of which the first is not a limit.
std::string subscript(std::int64_t offset, std::int64_t element_size, const std::vector<std::int64_t>& extents = {});

}  // namespace warpsan::trace
