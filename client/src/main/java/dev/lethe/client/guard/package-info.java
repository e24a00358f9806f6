/** Decides whether an agent may call a tool, for Java programs and for the HTTP API alike. */
package dev.lethe.client.guard;
