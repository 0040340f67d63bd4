// The stored form of a trace. docs/tracing.md describes it for users; a change of meaning needs a new version.
#pragma once

#include <cstdint>

namespace warpsan::trace {

inline constexpr std::int64_t kApplicationId = 0x57535452;  // "WSTR"
inline constexpr std::int64_t kSchemaVersion = 2;
inline constexpr std::int64_t kOldestSchemaVersion = 1;

inline constexpr const char* kSchema = R"(
CREATE TABLE run (key TEXT PRIMARY KEY, value);
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT, text TEXT);
CREATE TABLE sites (
  id INTEGER PRIMARY KEY, kind TEXT, file INTEGER REFERENCES files, line INTEGER, "column" INTEGER,
  function TEXT, expression TEXT,
  position INTEGER,  -- rises through a kernel's code
  role TEXT          -- in a Thrust call, such as 'the keys range'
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
  detail TEXT,                   -- 'full', 'filtered out' or 'built without -G'
  cluster_x INTEGER, cluster_y INTEGER, cluster_z INTEGER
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
  meeting INTEGER,  -- shared by the lanes of one barrier or warp primitive
  owner INTEGER,    -- the block whose shared memory it is, if that is another
  position INTEGER  -- in a Thrust call's range
);
CREATE TABLE sightings (
  message TEXT, line INTEGER,  -- of a finding of the report, and of its first location
  after_event INTEGER,         -- the last event before it was found, which may be the guilty access
  operation INTEGER REFERENCES operations, block INTEGER, thread INTEGER
);
CREATE TABLE steps (
  event INTEGER PRIMARY KEY REFERENCES events, time INTEGER,
  phase INTEGER,  -- of its mbarrier or of the cluster's barrier; for a commit, the number of its group
  count INTEGER,  -- of arrivals, or of the groups that a wait leaves pending
  bytes INTEGER,  -- that it tells an mbarrier to expect
  pending_arrivals INTEGER, pending_bytes INTEGER,  -- of its mbarrier's open phase, afterwards
  outcome TEXT,   -- 'ends phase', 'never passed' or nothing
  flight INTEGER REFERENCES flights  -- that it issues; the first of a multicast
);
CREATE TABLE flights (
  id INTEGER PRIMARY KEY, operation INTEGER REFERENCES operations, block INTEGER, thread INTEGER,
  site INTEGER REFERENCES sites, event INTEGER REFERENCES events, began INTEGER, bytes INTEGER, shape TEXT,
  barrier INTEGER REFERENCES objects, barrier_offset INTEGER, barrier_owner INTEGER, phase INTEGER
);
CREATE TABLE operands (
  flight INTEGER REFERENCES flights, role TEXT, object INTEGER REFERENCES objects,
  "offset" INTEGER, width INTEGER, "rows" INTEGER, pitch INTEGER, owner INTEGER
);
CREATE TABLE landings (
  flight INTEGER REFERENCES flights,
  covers TEXT,  -- 'all', or only its 'reads'
  block INTEGER, thread INTEGER, site INTEGER REFERENCES sites, event INTEGER REFERENCES events, time INTEGER
);
)";

// Makes a file of version 1 read as one of this version, without changing it.
inline constexpr const char* kViewOfVersion1 = R"(
CREATE TEMP VIEW sites AS SELECT *, NULL AS role FROM main.sites;
CREATE TEMP VIEW operations AS SELECT *, 1 AS cluster_x, 1 AS cluster_y, 1 AS cluster_z FROM main.operations;
CREATE TEMP VIEW events AS SELECT *, NULL AS owner, NULL AS position FROM main.events;
CREATE TEMP TABLE sightings (message, line, after_event, operation, block, thread);
CREATE TEMP TABLE steps (event, time, phase, count, bytes, pending_arrivals, pending_bytes, outcome, flight);
CREATE TEMP TABLE flights (
  id, operation, block, thread, site, event, began, bytes, shape, barrier, barrier_offset, barrier_owner, phase
);
CREATE TEMP TABLE operands (flight, role, object, "offset", width, "rows", pitch, owner);
CREATE TEMP TABLE landings (flight, covers, block, thread, site, event, time);
)";

}  // namespace warpsan::trace
