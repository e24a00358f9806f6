/** The faults, what each must lead to, and what an operator does about it. */
package dev.lethe.chaos.fault;
