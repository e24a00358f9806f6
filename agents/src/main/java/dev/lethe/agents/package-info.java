/** Lethe for agents that are built on LangChain4j. It reaches Lethe only through the HTTP API. */
package dev.lethe.agents;
