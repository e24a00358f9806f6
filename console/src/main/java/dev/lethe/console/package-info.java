/** The server that programs, people and agents use. It reads the database, and never writes it. */
package dev.lethe.console;
