/** Proxies on loopback that stand between the job and its services, and misbehave on request. */
package dev.lethe.chaos.proxy;
