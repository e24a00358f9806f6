/** The checks of {@code lethe doctor}. They only read. */
package dev.lethe.cli.doctor;
