/**
 * What upstream programs link. {@link dev.lethe.client.LetheClient} sends sealed commands and
 * reports their results; {@link dev.lethe.client.SealingSerializer} and {@link
 * dev.lethe.client.SubjectPartitioner} fit a producer that a program already has.
 */
package dev.lethe.client;
