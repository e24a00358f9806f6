/** The routes. {@code openapi.json} describes them, and a test keeps the two in step. */
package dev.lethe.console.http;
