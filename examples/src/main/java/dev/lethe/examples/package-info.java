/** Short programs that use Lethe as an agent would. docs/agents.md says how to run them. */
package dev.lethe.examples;
