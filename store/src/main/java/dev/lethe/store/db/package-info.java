/** Connections, transactions and retries, and the few places where the two databases differ. */
package dev.lethe.store.db;
