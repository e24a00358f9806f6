/** The benchmark. docs/performance.md gives its method and its latest figures. */
package dev.lethe.bench;
