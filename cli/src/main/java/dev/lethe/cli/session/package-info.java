/** One call's hold on an installation: finding it, waiting for its job, reporting its answers. */
package dev.lethe.cli.session;
