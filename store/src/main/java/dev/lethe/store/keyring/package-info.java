/**
 * The tree of wrapped keys: fetching, creating, shredding, replacing and exporting them, and the
 * tombstones that keep a shredded one from being made again.
 */
package dev.lethe.store.keyring;
