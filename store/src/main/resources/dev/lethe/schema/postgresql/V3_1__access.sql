-- PostgreSQL only. A caller's own operators must not run with the owner's rights.
ALTER FUNCTION lethe.delete_unlogged(UUID[]) SET search_path = pg_catalog, pg_temp;

-- Nor may an agent's conditions see rows before the view has filtered them.
ALTER VIEW lethe.own_memories SET (security_barrier = true);
