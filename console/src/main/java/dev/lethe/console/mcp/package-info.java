/** The forensics MCP server. No tool changes anything, and none decrypts a memory. */
package dev.lethe.console.mcp;
