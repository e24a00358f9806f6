/** The embedded stack: its folder, its servers, and who may use them. */
package dev.lethe.cli.stack;
