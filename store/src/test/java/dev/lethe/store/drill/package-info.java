/** Drives the store's steps by hand on real servers, and plays the adversary of promise 1. */
package dev.lethe.store.drill;
