/** What the commands must lead to, worked out without any of the job's code. */
package dev.lethe.store.model;
