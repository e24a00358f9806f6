-- Accepted by PostgreSQL and CockroachDB alike. Integer widths are spelt out, since INT differs.
-- The placeholders hash-shard sequential keys on CockroachDB; see Dialect.clauses.

-- One row. Whoever changes the keyring, the log or the fence locks it first.
CREATE TABLE lethe.head (
  id         INT2  PRIMARY KEY CHECK (id = 1),
  pepper     BYTEA NOT NULL, -- wrapped by the vault
  root       TEXT  NOT NULL, -- the vault key that wraps the top of the keyring
  next_leaf  INT8  NOT NULL,
  fence      INT8  NOT NULL, -- the only attempt that may commit
  log_size   INT8  NOT NULL,
  residue    INT8  NOT NULL, -- the log's size after the last commit that calls for a rotation
  accounted  INT8  NOT NULL, -- a restore has dealt with every write below this index
  signers    TEXT  NOT NULL, -- the keys that the log last announced
  condition  TEXT  NOT NULL  -- live, restoring or destroyed
);

-- One row for each start of the job. Its batches below "published" are visible.
CREATE TABLE lethe.attempts (
  fence      INT8 PRIMARY KEY,
  deployment UUID NOT NULL,
  published  INT8 NOT NULL,
  edge       INT8 NOT NULL -- the keyring's first free place when its last commit began
);

CREATE TABLE lethe.offsets (
  part        TEXT PRIMARY KEY, -- such as writes/3
  topic_id    TEXT NOT NULL,
  next_offset INT8 NOT NULL,
  clear_until INT8 NOT NULL     -- the offset after the last record that was not sealed
);

CREATE TABLE lethe.owned_topics (
  topic_id TEXT PRIMARY KEY
);

-- How far the workers behind the committer have come, as log sizes.
CREATE TABLE lethe.progress (
  stage TEXT PRIMARY KEY,
  size  INT8 NOT NULL
);

-- A tree in heap order: the parent of a node is id / 16, and node 1 is the top.
CREATE TABLE lethe.keyring (
  id         INT8  PRIMARY KEY ${sharded},
  owner      BYTEA,          -- leaves only
  generation INT8  NOT NULL,
  fence      INT8  NOT NULL, -- the attempt that made it
  wrapped    BYTEA NOT NULL  -- repeats id, owner and generation, which it is bound to
);
CREATE INDEX keyring_owner ON lethe.keyring (owner) WHERE owner IS NOT NULL;

-- Leaves whose paths wait for a rotation.
CREATE TABLE lethe.dirty (
  id       UUID   PRIMARY KEY,
  leaves   INT8[] NOT NULL,
  rotation INT8   NOT NULL -- 0 until a rotation's cut-off takes them
);

CREATE TABLE lethe.rotations (
  number     INT8 PRIMARY KEY,
  step       TEXT NOT NULL,
  covers     INT8 NOT NULL, -- erasures below this log index
  old_root   TEXT NOT NULL,
  new_root   TEXT NOT NULL,
  ingest_key INT8 NOT NULL, -- the key it issued; it shreds all earlier ones
  started_ms INT8 NOT NULL,
  noted      TEXT NOT NULL, -- the input's end offsets once the earlier keys were out of use
  logged     INT8 NOT NULL, -- the log's size after its entry
  waits_for  TEXT NOT NULL
);
CREATE INDEX rotations_open ON lethe.rotations (number) WHERE step <> 'finished';

CREATE TABLE lethe.memories (
  leaf       INT8  NOT NULL,
  digest     UUID  NOT NULL,
  fence      INT8  NOT NULL,
  batch      INT8  NOT NULL,
  serial     INT8  NOT NULL,
  time_ms    INT8  NOT NULL,
  ciphertext BYTEA NOT NULL,
  PRIMARY KEY (leaf, fence, batch, serial, digest) ${sharded_by_leaf} -- digest, so that counting needs only the index
);

-- What a key that replaced another has inherited, sealed under it.
CREATE TABLE lethe.kept (
  leaf   INT8  NOT NULL,
  part   INT4  NOT NULL,
  sealed BYTEA NOT NULL,
  PRIMARY KEY (leaf, part) ${sharded_by_leaf}
);

-- Ids and locations that other stores are erased by, sealed under the key in that leaf.
CREATE TABLE lethe.notes (
  leaf      INT8  NOT NULL,
  entry     INT8  NOT NULL,
  pseudonym BYTEA NOT NULL,
  sealed    BYTEA NOT NULL,
  PRIMARY KEY (leaf, entry) ${sharded_by_leaf}
);

-- When to look for expired memories. Each writer adds a row of its own, so that none conflict.
CREATE TABLE lethe.expiries (
  due_ms INT8  NOT NULL,
  ref    BYTEA NOT NULL,
  id     UUID  NOT NULL,
  PRIMARY KEY (due_ms, ref, id) ${sharded}
);

-- Aliases, groups that share memories, holds and restrictions.
CREATE TABLE lethe.ties (
  ref   BYTEA NOT NULL,
  kind  TEXT  NOT NULL,
  other BYTEA NOT NULL,
  entry INT8  NOT NULL,
  PRIMARY KEY (ref, kind, other)
);

-- Purposes and memory ids that were erased on their own, as keyed digests.
CREATE TABLE lethe.bars (
  ref         BYTEA NOT NULL,
  tag         UUID  NOT NULL,
  closed      BOOL  NOT NULL, -- whether new writes are refused too, and not only late ones
  received_ms INT8  NOT NULL,
  sent_ms     INT8  NOT NULL,
  entry       INT8  NOT NULL,
  PRIMARY KEY (ref, tag)
);

-- Erasures that wait for a hold.
CREATE TABLE lethe.deferrals (
  entry   INT8  PRIMARY KEY ${sharded},
  ref     BYTEA NOT NULL,
  request BYTEA NOT NULL, -- its log entry
  ticket  TEXT  NOT NULL
);
CREATE INDEX deferrals_ref ON lethe.deferrals (ref);

-- Subjects whom a recent commit changed on someone else's command, and the key that they had.
CREATE TABLE lethe.notices (
  entry INT8  NOT NULL,
  ref   BYTEA NOT NULL,
  leaf  INT8  NOT NULL,
  PRIMARY KEY (entry, ref) ${sharded}
);

-- Erasures that other stores have yet to confirm, and how far each store has come.
CREATE TABLE lethe.errands (
  erasure INT8  PRIMARY KEY ${sharded},
  notes   BYTEA NOT NULL
);

CREATE TABLE lethe.visits (
  erasure INT8 NOT NULL,
  store   TEXT NOT NULL,
  found   INT8 NOT NULL,
  state   TEXT NOT NULL,
  trouble TEXT NOT NULL,
  PRIMARY KEY (erasure, store) ${sharded}
);

-- Probes that have no result yet.
CREATE TABLE lethe.open_probes (
  entry INT8  PRIMARY KEY ${sharded},
  ref   BYTEA NOT NULL
);
CREATE INDEX open_probes_ref ON lethe.open_probes (ref);

-- A subject's latest probe results.
CREATE TABLE lethe.probes (
  ref    BYTEA NOT NULL,
  slot   TEXT  NOT NULL, -- before, after or notRun
  entry  INT8  NOT NULL,
  result BYTEA NOT NULL, -- that log entry
  PRIMARY KEY (ref, slot)
);

-- The tombstones: subjects who were ever erased, and the groups and notes that went with them.
CREATE TABLE lethe.subjects (
  ref         BYTEA PRIMARY KEY,
  generation  INT8  NOT NULL,
  erased      BOOL  NOT NULL,
  received_ms INT8  NOT NULL,
  sent_ms     INT8  NOT NULL,
  erasure     INT8  NOT NULL -- the latest one's log index
);
-- Finds the groups and notes of an erasure. A person's tombstone costs no row here.
CREATE INDEX subjects_erasure ON lethe.subjects (erasure) WHERE NOT erased;

-- Command ids that were seen, as keyed digests.
CREATE TABLE lethe.requests (
  digest UUID PRIMARY KEY,
  entry  INT8 NOT NULL
);

CREATE TABLE lethe.open_erasures (
  entry        INT8  PRIMARY KEY ${sharded},
  refs         BYTEA NOT NULL, -- the subject's and their aliases', end to end
  scope        TEXT  NOT NULL,
  received_ms  INT8  NOT NULL,
  shredded_ms  INT8  NOT NULL,
  memories     INT8  NOT NULL,
  place        TEXT  NOT NULL,
  ticket       TEXT  NOT NULL,
  ready        INT8  NOT NULL, -- the log index that a rotation has to cover
  confirmation BYTEA           -- the log entry in which the other stores confirmed
);

CREATE TABLE lethe.final_erasures (
  entry       INT8 PRIMARY KEY ${sharded},
  final_entry INT8 NOT NULL
);

-- Subjects of whom Kafka has held something in clear. The ref of all zeroes means anyone.
CREATE TABLE lethe.clear_subjects (
  ref BYTEA PRIMARY KEY
);

CREATE TABLE lethe.bundles (
  id      UUID  PRIMARY KEY,
  entries BYTEA NOT NULL,
  results BYTEA NOT NULL
);

CREATE TABLE lethe.log (
  first_index INT8  PRIMARY KEY ${sharded},
  size        INT4  NOT NULL,
  bundle      UUID  NOT NULL,
  closes      BOOL  NOT NULL, -- the last bundle of its transaction: the log may be signed here
  urgent      BOOL  NOT NULL, -- its transaction is anchored at once, and reported only then
  tag         BYTEA NOT NULL  -- authenticates all of the above and the entries
);

-- Chunks that phase 1 has loaded and phase 2 has not published.
CREATE TABLE lethe.staged (
  id      UUID   PRIMARY KEY,
  fence   INT8   NOT NULL,
  batch   INT8   NOT NULL,
  leaves  INT8[] NOT NULL,
  bundles TEXT[] NOT NULL
);

-- While a restore runs: what it had to delete, and has yet to report.
CREATE TABLE lethe.severed (
  kind TEXT  NOT NULL, -- row, key, note or erasure
  name BYTEA NOT NULL,
  PRIMARY KEY (kind, name)
);

-- Work for the sweeper: ciphertext whose key is gone, and subjects with replaced memories.
CREATE TABLE lethe.shredded (
  id     UUID   PRIMARY KEY,
  leaves INT8[] NOT NULL
);

CREATE TABLE lethe.replaced (
  id      UUID   PRIMARY KEY,
  fence   INT8   NOT NULL,
  batch   INT8   NOT NULL,
  leaves  INT8[] NOT NULL
);
