/** What the calls read and print: files of JSON lines, results and progress. */
package dev.lethe.cli.io;
