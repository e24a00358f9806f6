/** Real servers in processes of their own, and the means to break them. */
package dev.lethe.chaos.rig;
