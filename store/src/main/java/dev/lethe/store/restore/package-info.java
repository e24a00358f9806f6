/** Brings an old or damaged database up to the anchored log and the keyring export. */
package dev.lethe.store.restore;
