// The stored form of a trace. docs/tracing.md describes it for users; a change of meaning needs a new version.
#pragma once

#include <cstdint>

namespace warpsan::trace {

inline constexpr std::int64_t kApplicationId = 0x57535452;  // "WSTR"
inline constexpr std::int64_t kSchemaVersion = 1;

inline constexpr const char* kSchema = R"(
CREATE TABLE run (key TEXT PRIMARY KEY, value);
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT, text TEXT);
CREATE TABLE sites (
  id INTEGER PRIMARY KEY, kind TEXT, file INTEGER REFERENCES files, line INTEGER, "column" INTEGER,
  function TEXT, expression TEXT,
  position INTEGER  -- rises through a kernel's code
);
CREATE TABLE objects (
  id INTEGER PRIMARY KEY, name TEXT, space TEXT, size INTEGER, element_size INTEGER,
  extents TEXT,  -- such as '16,16'
  allocator TEXT, site INTEGER REFERENCES sites
);
CREATE TABLE calls (id INTEGER PRIMARY KEY, algorithm TEXT, site INTEGER REFERENCES sites, began INTEGER, ended INTEGER);
CREATE TABLE streams (id INTEGER PRIMARY KEY, kind TEXT, device INTEGER);
CREATE TABLE operations (
  id INTEGER PRIMARY KEY, kind TEXT, name TEXT, stream INTEGER REFERENCES streams, call INTEGER REFERENCES calls,
  site INTEGER REFERENCES sites,
  began INTEGER, ended INTEGER,  -- nanoseconds since the run began
  after_event INTEGER,           -- the last event that was recorded before it began
  bytes INTEGER,                 -- copied or filled, or a launch's dynamic shared memory
  launch INTEGER,                -- counts launches from 1
  grid_x INTEGER, grid_y INTEGER, grid_z INTEGER, block_x INTEGER, block_y INTEGER, block_z INTEGER,
  events INTEGER DEFAULT 0, dropped INTEGER DEFAULT 0,
  detail TEXT                    -- 'full', 'filtered out' or 'built without -G'
);
CREATE TABLE waits (operation INTEGER REFERENCES operations, earlier INTEGER REFERENCES operations);
CREATE TABLE transfers (
  operation INTEGER REFERENCES operations, role TEXT, object INTEGER REFERENCES objects,
  "offset" INTEGER, width INTEGER, "rows" INTEGER, pitch INTEGER
);
CREATE TABLE variables (
  operation INTEGER REFERENCES operations, name TEXT, site INTEGER REFERENCES sites,
  relation TEXT,  -- 'is in' or 'points to'
  space TEXT, object INTEGER REFERENCES objects, "offset" INTEGER, element_size INTEGER,
  uniform INTEGER  -- whether it is the same pointer in every thread
);
CREATE TABLE events (
  id INTEGER PRIMARY KEY, operation INTEGER REFERENCES operations, block INTEGER, thread INTEGER,
  phase INTEGER,  -- how many barriers the block had passed
  site INTEGER REFERENCES sites, object INTEGER REFERENCES objects, "offset" INTEGER, size INTEGER,
  value, result, mask INTEGER, source INTEGER,
  meeting INTEGER  -- shared by the lanes of one barrier or warp primitive
);
)";

}  // namespace warpsan::trace
