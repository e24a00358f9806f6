/** Coverage-guided fuzzing of the parsers that Lethe has of its own. */
package dev.lethe.chaos.fuzz;
