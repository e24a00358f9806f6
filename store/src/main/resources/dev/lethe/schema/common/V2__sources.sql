-- Places that data was imported from. Lethe cannot erase there, and each final entry says so.
CREATE TABLE lethe.sources (
  name        TEXT PRIMARY KEY,
  recorded_ms INT8 NOT NULL
);
