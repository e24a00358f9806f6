/** The chat models that the agents ask. */
package dev.lethe.agents.model;
