/** The tree of wrapped keys: fetching, creating, shredding, replacing and exporting them. */
package dev.lethe.store.keyring;
