/** What the job asks of an inversion model, so that it runs without one on its class path. */
package dev.lethe.core.probe;
