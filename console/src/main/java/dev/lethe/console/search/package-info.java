/** Exact search over one subject's decrypted memories, which are held in memory for a while. */
package dev.lethe.console.search;
