-- What the roles need besides grants, which are in Rights.java.

-- Bundles lie in one table before and after they are published. So that the log stays append-only,
-- the job may not delete there, and sweeps abandoned bundles through this function.
CREATE INDEX log_bundle ON lethe.log (bundle);

CREATE FUNCTION lethe.delete_unlogged(ids UUID[]) RETURNS VOID LANGUAGE SQL SECURITY DEFINER AS $$
  DELETE FROM lethe.bundles AS b
  WHERE b.id = ANY (ids) AND NOT EXISTS (SELECT 1 FROM lethe.log AS l WHERE l.bundle = b.id)
$$;
REVOKE EXECUTE ON FUNCTION lethe.delete_unlogged(UUID[]) FROM PUBLIC;

-- For the auditor: tables less their ciphertext and wrapped keys. CockroachDB has no column grants.
CREATE VIEW lethe.audit_head AS
  SELECT root, next_leaf, fence, log_size, residue, accounted, signers, condition FROM lethe.head;

CREATE VIEW lethe.audit_keyring AS
  SELECT id, owner, generation, fence FROM lethe.keyring;

CREATE VIEW lethe.audit_memories AS
  SELECT leaf, digest, fence, batch, serial, time_ms, octet_length(ciphertext) AS bytes
  FROM lethe.memories;

-- An agent sees the rows of the subject whose ref is in the setting lethe.subject, in base64.
-- The first policy of each pair spares all other roles: a filter that silently hid a tombstone
-- would bring someone back. The ref of all zeroes is nobody's, and owns the ingest keys.
CREATE POLICY everyone ON lethe.keyring USING (true);
CREATE POLICY declared_subject ON lethe.keyring AS RESTRICTIVE TO lethe_agent
  USING (owner = decode(current_setting('lethe.subject', true), 'base64')
         AND owner <> decode(repeat('00', 32), 'hex'));
ALTER TABLE lethe.keyring ENABLE ROW LEVEL SECURITY;

CREATE POLICY everyone ON lethe.subjects USING (true);
CREATE POLICY declared_subject ON lethe.subjects AS RESTRICTIVE TO lethe_agent
  USING (ref = decode(current_setting('lethe.subject', true), 'base64'));
ALTER TABLE lethe.subjects ENABLE ROW LEVEL SECURITY;

-- The memories have a view in place of a policy. PostgreSQL refuses COPY into a table with row-level
-- security, and a policy in CockroachDB cannot look the owner up in the keyring.
CREATE VIEW lethe.own_memories AS
  SELECT m.leaf, m.digest, m.fence, m.batch, m.serial, m.time_ms, m.ciphertext
  FROM lethe.keyring AS k
  JOIN lethe.memories AS m ON m.leaf = k.id
  JOIN lethe.attempts AS a ON a.fence = m.fence AND m.batch < a.published
  WHERE k.owner = decode(current_setting('lethe.subject', true), 'base64');
