/** Where the job's output goes: the database, the write-once log and the results topic. */
package dev.lethe.sinks;
