/** The agent that checks an erasure. The model runs the checks, and code judges them. */
package dev.lethe.agents.forensics;
