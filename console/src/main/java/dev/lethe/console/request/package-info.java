/** What the HTTP API and the MCP tools take in, and how they say no. */
package dev.lethe.console.request;
