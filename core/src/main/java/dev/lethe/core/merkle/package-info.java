/** RFC 6962 Merkle trees, written and read as C2SP tlog-tiles. */
package dev.lethe.core.merkle;
