/** The async operator that inverts vectors, and the operators around it. */
package dev.lethe.operators.probe;
