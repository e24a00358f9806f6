/** Tests of what is shipped: the job's jar, the package, and the files under deploy/. */
package dev.lethe.chaos.deploy;
