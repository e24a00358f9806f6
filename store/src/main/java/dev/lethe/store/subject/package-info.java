/** What the database holds about one person: tombstones, memories and the state of erasures. */
package dev.lethe.store.subject;
