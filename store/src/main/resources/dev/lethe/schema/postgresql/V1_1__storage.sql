-- PostgreSQL only. Its attempts to compress ciphertext would cost two thirds of the load rate.
ALTER TABLE lethe.memories ALTER COLUMN ciphertext SET STORAGE EXTERNAL;
ALTER TABLE lethe.memories SET (toast_tuple_target = 8160);
ALTER TABLE lethe.bundles ALTER COLUMN entries SET STORAGE EXTERNAL;
ALTER TABLE lethe.bundles ALTER COLUMN results SET STORAGE EXTERNAL;

-- Sampling ciphertext tells the planner nothing.
ALTER TABLE lethe.memories ALTER COLUMN ciphertext SET STATISTICS 0;
