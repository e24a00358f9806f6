/** The signed log in write-once storage: one history, whoever writes and whatever crashes. */
package dev.lethe.store.anchor;
