package dev.lethe.store;

import dev.lethe.core.command.Topics;
import dev.lethe.store.probe.Probing;
import java.time.Duration;
import java.util.Set;

/**
 * The choices of one installation.
 *
 * @param controller who answers for the data; named in the log's first entry
 * @param origin the log's name, which its signing keys carry too
 * @param partitions for the input topics that Lethe creates
 * @param anchorInterval how long entries that nobody waits for may stay unsigned
 * @param rotationInterval the least time between the starts of two rotations
 * @param ingestGrace how long producers get to stop using a retired ingest key
 * @param ownsTopics whether Lethe may trim input topics that it did not create
 * @param acceptsGaps whether to go on when Kafka has dropped unread records
 */
public record Policy(
    String controller,
    String origin,
    Topics topics,
    int partitions,
    Set<String> bases,
    Duration anchorInterval,
    Duration rotationInterval,
    Duration ingestGrace,
    boolean ownsTopics,
    boolean acceptsGaps,
    Probing probing) {}
