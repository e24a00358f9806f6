/** The agent that distils a conversation into memories. */
package dev.lethe.agents.writer;
