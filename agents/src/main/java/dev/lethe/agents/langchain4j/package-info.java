/** LangChain4j's stores and tools, backed and guarded by Lethe. */
package dev.lethe.agents.langchain4j;
