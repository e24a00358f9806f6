/** What tests of the whole job share: servers, one installation for each test, and faults. */
package dev.lethe.cli.rig;
