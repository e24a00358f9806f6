-- PostgreSQL only. Its attempts to compress ciphertext would cost two thirds of the load rate.
ALTER TABLE lethe.memories ALTER COLUMN ciphertext SET STORAGE EXTERNAL;
ALTER TABLE lethe.memories SET (toast_tuple_target = 8160);
ALTER TABLE lethe.bundles ALTER COLUMN entries SET STORAGE EXTERNAL;
ALTER TABLE lethe.bundles ALTER COLUMN results SET STORAGE EXTERNAL;

-- These rows live for seconds, so compressing them is not worth its time either.
ALTER TABLE lethe.staged ALTER COLUMN leaves SET STORAGE EXTERNAL;
ALTER TABLE lethe.dirty ALTER COLUMN leaves SET STORAGE EXTERNAL;
ALTER TABLE lethe.shredded ALTER COLUMN leaves SET STORAGE EXTERNAL;

-- Sampling ciphertext tells the planner nothing.
ALTER TABLE lethe.memories ALTER COLUMN ciphertext SET STATISTICS 0;
